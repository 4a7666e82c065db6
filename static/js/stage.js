// A session that makes something, such as a plan, has two tabs. The address says which is shown.

const frame = document.getElementById("console");
const stage = () => document.getElementById("stage");

function show(onStage) {
  frame.classList.toggle("on-stage", onStage);
  for (const tab of document.querySelectorAll(".tabs a")) {
    tab.ariaCurrent = (tab.hash !== "#discussion") === onStage ? "page" : null;
  }
}

function followAddress() {
  const id = location.hash.slice(1);
  const staged = id && stage().querySelector(`[data-row="${CSS.escape(id)}"], #${CSS.escape(id)}`);
  // With `data-early`, the stage shows the work in progress, so it is shown from the start.
  const resting = document.getElementById("cursor").dataset.status !== "running" || "early" in stage().dataset;
  const { routes } = stage().dataset; // addresses that the stage's own script follows
  const routed = routes && new RegExp(routes).test(id);
  show(id ? Boolean(id === "plan" || staged || routed) : resting && "ready" in stage().dataset);
  if (id === "discussion") scrollTo(0, document.documentElement.scrollHeight);
  else if (id === "plan") scrollTo(0, 0);
  else if (!routed) (staged || document.getElementById(id))?.scrollIntoView();
}

if (stage()) {
  followAddress();
  addEventListener("hashchange", () => location.hash === "#main" || followAddress()); // Skipping to the content keeps the tab.
  // A new card is at the top, and the item that caused it may be far below.
  let asked = stage().querySelector("[data-row]")?.dataset.row;
  new MutationObserver(() => {
    const card = stage().querySelector("[data-row]");
    if (card && card.dataset.row !== asked && frame.matches(".on-stage")) scrollTo(0, 0);
    asked = card?.dataset.row;
  }).observe(stage().parentElement, { childList: true });
}

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  const { then } = detail.requestConfig.elt.dataset;
  if (then && detail.successful && stage()) location.hash = then;
});
