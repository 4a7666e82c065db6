// Keeping the newest text in view, but never moving the page under someone who is using it.

const jump = document.getElementById("jump");
const running = () => document.getElementById("cursor").dataset.status === "running";
const below = () => document.documentElement.scrollHeight - scrollY - innerHeight;
const toEnd = () => scrollTo(0, document.documentElement.scrollHeight);

const catchingUp = document.querySelector("#catch-up:not([hidden])");
let following = !location.hash && !catchingUp && document.getElementById("cursor").dataset.status !== "finished";
let lastY = scrollY;

let pointedAt = -Infinity;
addEventListener("pointermove", ({ movementX, movementY, pointerType }) => {
  if (pointerType === "mouse" && (movementX || movementY)) pointedAt = performance.now();
});

function inUse() {
  const reaching = performance.now() - pointedAt < 2000 && document.querySelector(".turn button:hover");
  const typing = document.activeElement.matches("#transcript textarea");
  return reaching || typing || !getSelection().isCollapsed || document.querySelector("dialog[open]");
}

export function follow() {
  if (document.querySelector(".on-stage")) return;
  if (following && !inUse()) toEnd();
  jump.hidden = below() < 80 || !(following || running());
}

addEventListener("scroll", () => {
  if (below() < 24) following = true;
  else if (scrollY < lastY) following = false;
  lastY = scrollY;
  if (below() < 80) jump.hidden = true;
  else if (!following && running()) jump.hidden = false;
});

// The result of some commands appears at the end, far from the control.
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.successful && "follow" in detail.requestConfig.elt.dataset) following = true;
});

jump.addEventListener("click", () => {
  following = true;
  getSelection().removeAllRanges();
  toEnd();
});

follow();
