// The keyboard. A shortcut presses the visible control that has its data-key.

// Dictation and a screen reader's own keys can set them off by accident.
const singleKeys = document.getElementById("single-keys");
singleKeys.checked = localStorage.getItem("moot single keys") !== "false";
singleKeys.addEventListener("change", () => localStorage.setItem("moot single keys", singleKeys.checked));

function move(step) {
  const rows = [...document.querySelectorAll(".turn, .decision")].filter((row) => row.checkVisibility());
  const here = rows.indexOf(document.activeElement.closest(".turn, .decision"));
  const inView = rows.find((row) => row.getBoundingClientRect().top > 60) ?? rows.at(-1);
  const next = here < 0 ? inView : rows[here + step];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

const actions = {
  j: () => move(1),
  k: () => move(-1),
  r: () => document.activeElement.closest(".turn")?.querySelector("[data-route]")?.click(),
  "/": () => {
    const search = document.getElementById("search");
    if (search) search.focus();
    else location.assign(document.getElementById("to-search")?.href ?? "/sessions/#search");
  },
};

function press(key) {
  const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  return control && (() => (control.matches("textarea") ? control.focus() : control.click()));
}

document.addEventListener("keydown", (event) => {
  // Safari reports the Enter that confirms an input method's candidate only by this key code.
  if (event.isComposing || event.keyCode === 229) return;
  const { target, key } = event;
  // Many layouts type "[" with AltGr, which Windows reports as Ctrl and Alt.
  const modified = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState?.("AltGraph");

  if (target.matches("textarea, select, input:not([type=checkbox], [type=range])")) {
    const sends = modified || ("enterSends" in target.dataset && !event.shiftKey);
    if (key === "Enter" && sends && target.form) {
      event.preventDefault();
      if (!target.form.matches(".htmx-request")) target.form.requestSubmit();
    } else if (key === "Escape" && !target.closest("dialog")) {
      target.blur();
    }
  } else if (key === "Escape") {
    document.querySelector(".menu[open]")?.removeAttribute("open");
    const toggle = document.querySelector("[data-toggle][aria-expanded=true]");
    toggle?.click();
    toggle?.focus();
  } else if (!modified && singleKeys.checked && !document.querySelector("dialog[open]")) {
    const action = actions[key] ?? press(key);
    if (action) {
      event.preventDefault();
      action();
    }
  }
});
