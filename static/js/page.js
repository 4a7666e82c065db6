// What every page does: requests and their errors, dialogs, and small controls.

import "./drafts.js";
import "./focus.js";
import "./keys.js";

const dialog = document.getElementById("dialog");
const toast = document.getElementById("toast");
let toastTimer;

function report(source, message) {
  const sentence = message.charAt(0).toUpperCase() + message.slice(1);
  const slot = source.matches("form") && source.querySelector(".error");
  if (slot) {
    slot.textContent = sentence;
    slot.scrollIntoView({ block: "nearest" });
    return;
  }
  // An open dialog covers the rest of the page, and keeps it from screen readers.
  (document.querySelector("dialog[open]") ?? document.body).append(toast);
  toast.textContent = sentence;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.replaceChildren(), 8000);
}

function cause(xhr) {
  if (xhr.getResponseHeader("Content-Type")?.startsWith("text/plain")) return xhr.responseText;
  if (xhr.status === 0) return "Moot is not answering. What you typed is kept: try again.";
  if (xhr.status === 403) return "This page is out of date. Reload it: what you typed is kept.";
  if (xhr.status === 404) return "That is no longer there.";
  return `Moot hit an error (${xhr.status}). The terminal that runs it has the details.`;
}

document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = document.body.dataset.csrf;
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  const source = detail.requestConfig.elt;
  const replaced = source.hasAttribute("hx-sync") && detail.xhr.status === 0; // by a newer request
  const askedFor = detail.requestConfig.triggeringEvent?.isTrusted && !replaced;
  if (detail.successful && source.matches("form")) {
    source.querySelector(".error")?.replaceChildren();
    if ("stays" in source.dataset) source.reset();
    else if (dialog.contains(source)) dialog.close();
  } else if (!detail.successful && (askedFor || source.matches("form"))) {
    report(source, cause(detail.xhr));
  }
  if (source.type === "file") source.value = ""; // so that the same file can be chosen again
});

document.addEventListener("htmx:xhr:progress", ({ target, detail }) => {
  const bar = target.querySelector?.("progress.upload");
  if (bar) Object.assign(bar, { value: detail.loaded / (detail.total || 1), hidden: detail.loaded >= detail.total });
});

document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target === dialog && !dialog.open) dialog.showModal();
});

async function copy(button) {
  const source = document.getElementById(button.dataset.copy);
  try {
    await navigator.clipboard.writeText(source.textContent);
    const label = button.textContent;
    button.textContent = "Copied";
    if (label !== "Copied") setTimeout(() => (button.textContent = label), 1500);
  } catch {
    // There is no clipboard over plain HTTP, except on localhost.
    source.closest("details").open = true;
    getSelection().selectAllChildren(source);
    report(button, "The text is selected: copy it with your keyboard or menu.");
  }
}

function fillIn(field, text) {
  field.value = text;
  field.dispatchEvent(new Event("input", { bubbles: true }));
  field.focus();
}

document.addEventListener("click", ({ target }) => {
  const { close, open, hide, toggle, copy: copies, fill, text } = target.dataset ?? {};
  if (close !== undefined) target.closest("dialog").close();
  if (open) document.getElementById(open).showModal();
  if (hide) document.getElementById(hide).hidden = true;
  if (copies) copy(target);
  if (fill) fillIn(document.getElementById(fill), text);
  if (target.closest("#dialog a[href^='#']")) dialog.close();
  if (target.closest("#panels.shown a[href^='#']")) document.querySelector("[data-toggle=panels]").click();
  if (toggle) target.ariaExpanded = document.getElementById(toggle).classList.toggle("shown");
  if (target === toast) toast.replaceChildren();
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (target !== menu.firstElementChild) menu.open = false;
  }
});

document.addEventListener("input", ({ target }) => {
  const output = target.id && document.querySelector(`output[for="${target.id}"]`);
  if (output) output.value = target.value;
});
