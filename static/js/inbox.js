// What waits for the user: the count in the nav and in the title, and notifications.

import { announce, offerNotifications } from "./notifications.js";

const badge = document.getElementById("inbox-count");
const SECONDS = { visible: 4, hidden: 15 };

let title = document.title.slice(badge.hidden ? 0 : `(${badge.textContent}) `.length);
let version = "";
let entries = [];
let asked = 0;
let timer;

function paint() {
  document.title = badge.hidden ? title : `(${badge.textContent}) ${title}`;
}

// A console's title changes with its status, which is when its needs are likely to change.
export function setTitle(text) {
  if (text === title) return;
  title = text;
  paint();
  poll();
}

async function poll() {
  clearTimeout(timer);
  timer = setTimeout(poll, SECONDS[document.visibilityState] * 1000);
  const mine = ++asked;
  const news = await fetch(`${badge.dataset.pulse}?version=${version}`, { redirect: "error" })
    .then((response) => response.status === 200 && response.json())
    .catch(() => null);
  if (mine !== asked) return;
  if (news) {
    ({ version, entries } = news);
    badge.textContent = news.count;
    badge.hidden = !entries.length;
    paint();
    announce(entries);
  }
  const list = document.getElementById("inbox");
  if (list && version && list.dataset.version !== version) htmx.trigger(list, "stale");
}

offerNotifications(() => entries);
document.addEventListener("visibilitychange", () => document.hidden || poll());
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.pathInfo.requestPath.endsWith("/commands")) poll();
});
poll();
