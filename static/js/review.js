// A review's panes. The address says which is shown, and it is fetched again when the record changes.

import { afterPress } from "./pressing.js";

const byId = (id) => document.getElementById(id);
const [frame, stage, pane, offer] = ["console", "stage", "pane", "on-selection"].map(byId);
const routes = new RegExp(stage.dataset.routes);

let place = "";
let wanted = ""; // the place and the stamp that were last asked for
let shown = "";
let arriving = false;

function followAddress() {
  const id = location.hash.slice(1);
  const pending = id && stage.querySelector(`[data-row="${CSS.escape(id)}"]`);
  if (id === "review") scrollTo(0, 0); // The talk may have been scrolled far down.
  else if (routes.test(id) || pending) [place, arriving] = [id, true];
  refresh();
}

async function refresh() {
  if (!frame.matches(".on-stage") || (selection() && !arriving)) return;
  const { stamp, at, first } = byId("panes").dataset;
  place ||= first;
  markTab();
  const mine = `${place} ${stamp} ${at}`;
  if (mine === wanted && !arriving) return;
  wanted = mine;
  pane.ariaBusy = "true";
  try {
    const response = await fetch(`${stage.dataset.url}?${new URLSearchParams({ place, at })}`, { redirect: "error" });
    if (!response.ok) throw new Error(response.statusText);
    const html = await response.text().then(afterPress);
    if (mine === wanted) show(html);
  } catch {
    wanted = "";
    setTimeout(refresh, 2000);
  }
}

// What was ticked, unfolded or focused stays so.
function show(html) {
  pane.ariaBusy = null;
  if (html !== shown) {
    const kept = [...pane.querySelectorAll("input[id]:checked, details[id][open]")].map((each) => each.id);
    const focused = pane.contains(document.activeElement) && document.activeElement.id;
    htmx.swap(pane, (shown = html), { swapStyle: "innerHTML" });
    for (const each of kept.map(byId)) if (each) each[each.matches("input") ? "checked" : "open"] = true;
    if (focused) byId(focused)?.focus({ preventScroll: true });
    offerBatch();
  }
  markTab();
  if (!arriving) return;
  arriving = false;
  const pointed = pane.querySelector(".pointed");
  if (pointed) pointed.scrollIntoView({ block: pointed.matches("mark") ? "center" : "start" });
  else if (stage.getBoundingClientRect().top < 80 || innerWidth < 760) stage.scrollIntoView();
}

function offerBatch() {
  const none = !pane.querySelector("[data-verdict]:checked");
  for (const button of pane.querySelectorAll("#batch [name=type]")) button.disabled = none;
}

function markTab() {
  const name = pane.firstElementChild.dataset.pane;
  for (const tab of byId("panes").querySelectorAll("a")) tab.ariaCurrent = tab.hash === `#${name}` ? "page" : null;
  byId("finder").hidden = !pane.querySelector(".reader");
}

// The server counts code points, where JavaScript counts UTF-16 units.
function offset(paragraph, node, at) {
  const before = new Range();
  before.selectNodeContents(paragraph);
  if (before.comparePoint(node, at) < 0) before.collapse(true);
  else if (before.comparePoint(node, at) === 0) before.setEnd(node, at);
  return Number(paragraph.dataset.start) + [...before.toString()].length;
}

function selection() {
  if (getSelection().isCollapsed) return null;
  const range = getSelection().getRangeAt(0);
  const touched = [...pane.querySelectorAll("[data-start]")].filter((each) => range.intersectsNode(each));
  if (!touched.length) return null;
  const start = offset(touched[0], range.startContainer, range.startOffset);
  const end = offset(touched.at(-1), range.endContainer, range.endOffset);
  const { version } = pane.querySelector(".reader").dataset;
  return start < end ? { values: { start, end, version }, box: range.getBoundingClientRect() } : null;
}

document.addEventListener("selectionchange", () => {
  const found = selection();
  if (!found) refresh();
  if (!offer) return;
  offer.hidden = !found;
  if (!found) return;
  const origin = stage.getBoundingClientRect();
  offer.style.top = `${found.box.bottom - origin.top + 6}px`;
  offer.style.left = `${Math.min(found.box.left - origin.left, origin.width - offer.offsetWidth)}px`;
});

offer?.addEventListener("mousedown", (event) => event.preventDefault()); // It would clear the selection.
offer?.addEventListener("click", (event) => {
  const { target } = event;
  const [found, url] = [selection(), target.dataset.dialog];
  if (!found || !url) return;
  htmx.ajax("GET", url, { source: target, target: "#dialog", swap: "innerHTML", values: found.values, event });
  getSelection().removeAllRanges();
});

stage.addEventListener("click", ({ target }) => {
  const { select } = target.dataset;
  if (select === undefined) return;
  for (const box of pane.querySelectorAll("[data-verdict]")) box.checked = !select || box.dataset.verdict === select;
  offerBatch();
});
stage.addEventListener("change", offerBatch);

document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.elt.id === "find") detail.parameters.at = byId("panes").dataset.at;
});

addEventListener("hashchange", followAddress);
new MutationObserver(refresh).observe(stage, { childList: true });
new MutationObserver(refresh).observe(frame, { attributeFilter: ["class"] });
followAddress();
