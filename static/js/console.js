// The live console. The socket says that something happened; the server renders what.

import { restoreDrafts } from "./drafts.js";
import "./stage.js";
import { follow } from "./follow.js";
import { addDelta, paint } from "./live.js";
import { noteNews, tellNews } from "./news.js";
import { afterPress } from "./pressing.js";
import { reconnectOnWaking } from "./waking.js";
import "./planning.js";
import "./selection.js";

const { url, role, socket: socketPath } = document.getElementById("console").dataset;
const offline = document.getElementById("offline");
const cursor = () => document.getElementById("cursor").dataset;
const gap = () => document.getElementById("gap");
const GONE = 4404;
const SHUT_OUT = {
  owner: "This session was deleted.",
  guest: "This link no longer works, so this page has stopped following the session.",
  member: "You no longer have access to this session, so this page has stopped following it.",
};
const inbox = document.getElementById("inbox-count") && import("./inbox.js"); // A guest has none.
const setTitle = (text) => (inbox ? inbox.then((module) => module.setTitle(text)) : (document.title = text));

let heard = Number(cursor().seq);
let refreshing = false;
let stale = false;
let socket;
let failures = 0;

async function get(path) {
  const response = await fetch(url + path, { redirect: "error" });
  if (!response.ok) throw new Error(response.statusText);
  return response.text().then(afterPress);
}

// One request at a time, so that rows are added once and in order.
async function refresh({ changed = true } = {}) {
  stale ||= changed;
  if (refreshing) return;
  refreshing = true;
  try {
    while (stale || gap()) {
      if (stale) {
        stale = false;
        show(await get(`changes?after=${cursor().seq}`));
      }
      if (gap()) fill(await get(`rows?${gap().dataset.range}`));
    }
  } catch {
    stale = true;
    socket.close(); // Reconnecting refreshes again.
  } finally {
    refreshing = false;
  }
}

function fill(html) {
  const linked = () => document.getElementById(location.hash.slice(1));
  const missing = !linked();
  htmx.swap(gap(), html, { swapStyle: "outerHTML" });
  noteNews();
  if (missing) linked()?.scrollIntoView();
  follow();
}

function show(html) {
  htmx.swap("#transcript", html, { swapStyle: "none" });
  tellNews();
  restoreDrafts();
  paint();
  follow();
  for (const part of document.querySelectorAll("dialog[open] [data-live]")) htmx.trigger(part, "moot:changed");
  const { status, title } = cursor();
  setTitle(`${status === "running" || status === "finished" ? "" : "● "}${title} · Moot`);
}

// A panel that has not changed is left alone, with its focus and its half-dragged slider.
const shown = new Map();
document.addEventListener("htmx:oobBeforeSwap", ({ detail }) => {
  const { target, fragment } = detail;
  if (target.id === "transcript" || target.parentElement.id === "transcript") return;
  const html = fragment.outerHTML ?? fragment.firstElementChild.outerHTML;
  detail.shouldSwap = shown.get(target.id) !== html;
  shown.set(target.id, html);
});

function warn(message) {
  offline.textContent = message;
  offline.hidden = !message;
}

function end(message) {
  warn(message);
  document.getElementById("console").classList.add("ended");
  for (const control of document.querySelectorAll("#panels :is(button, input, select)")) control.disabled = true;
  document.querySelector("dialog[open]")?.close();
}

async function reconnect(code) {
  if (code === GONE) return end(SHUT_OUT.owner);
  const answer = await fetch(url, { method: "HEAD" }).catch(() => null);
  if (answer?.status === 404) return end(SHUT_OUT[role] ?? SHUT_OUT.member);
  if (answer?.redirected) return end("You are signed out. Reload the page to sign in.");
  if ((answer?.headers.get("Moot-Role") ?? role) !== role) return location.reload(); // Drafts are kept.
  warn("Connection lost. Reconnecting… Nothing is missed meanwhile.");
  setTimeout(connect, Math.min(250 * 2 ** failures++, 4000));
}

function connect() {
  socket = new WebSocket(`${location.origin.replace("http", "ws")}${socketPath}?after=${heard}&role=${role}`);
  socket.onopen = () => {
    failures = 0;
    warn("");
    if (stale || heard > cursor().seq) refresh();
  };
  socket.onmessage = ({ data }) => {
    const frame = JSON.parse(data);
    if (frame.type === "delta") return addDelta(frame);
    heard = frame.seq;
    if (heard > cursor().seq) refresh();
  };
  socket.onclose = ({ code }) => reconnect(code);
}

reconnectOnWaking(() => socket, connect);

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.requestConfig.verb === "get" || !/\/(commands$|members)/.test(detail.pathInfo.requestPath)) return;
  if (!detail.successful) shown.clear(); // puts a refused checkbox or slider back
  refresh();
});

// A search may lead to the words of a retracted turn.
const unfold = () => document.querySelector(".retracted:target > details:last-of-type")?.setAttribute("open", "");
addEventListener("load", unfold);
addEventListener("hashchange", unfold);

connect();
paint();
refresh({ changed: false });
