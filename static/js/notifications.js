// A browser notification for each new inbox entry, from whichever tab hears of it first.

// Present while notifications are on: the entries that need none, for having had one.
const TOLD = "moot notified";
const KEPT = 200; // past entries, which a slower tab may still be about to hear of

function state() {
  if (!isSecureContext || !window.Notification || !navigator.locks) return "missing";
  if (Notification.permission === "denied") return "blocked";
  return Notification.permission === "granted" && localStorage.getItem(TOLD) ? "on" : "off";
}

function show(now = state()) {
  for (const element of document.querySelectorAll("#notifications [data-when]")) {
    element.hidden = element.dataset.when !== now;
  }
}

function notify({ id, title, body, url }) {
  const notification = new Notification(title, { body, tag: id });
  notification.onclick = () => {
    focus();
    location.assign(url);
    notification.close();
  };
}

export function announce(entries) {
  if (state() !== "on") return;
  navigator.locks.request(TOLD, async () => {
    if (state() !== "on") return;
    const told = JSON.parse(localStorage.getItem(TOLD));
    // They are the newest, in order. One behind a known entry has only moved up into the list.
    const known = entries.findIndex(({ id }) => told.includes(id));
    const fresh = known < 0 ? entries : entries.slice(0, known);
    if (!fresh.length) return;
    const ids = entries.map(({ id }) => id);
    const past = told.filter((id) => !ids.includes(id)).slice(-KEPT);
    localStorage.setItem(TOLD, JSON.stringify([...past, ...ids]));
    try {
      fresh.forEach(notify);
    } catch {
      // Chrome on Android has the API, but lets only a service worker use it.
      localStorage.removeItem(TOLD);
      show("missing");
    }
    // Other tabs see a write to storage a moment late.
    await new Promise((resolve) => setTimeout(resolve, 200));
  });
}

export function offerNotifications(currentEntries) {
  const [on, off] = ["notify-on", "notify-off"].map((id) => document.getElementById(id));
  if (!on) return;
  on.addEventListener("click", async () => {
    if ((await Notification.requestPermission()) === "granted") {
      localStorage.setItem(TOLD, JSON.stringify(currentEntries().map(({ id }) => id)));
    }
    show();
    off.focus();
  });
  off.addEventListener("click", () => {
    localStorage.removeItem(TOLD);
    show();
    on.focus();
  });
  addEventListener("storage", ({ key }) => key === TOLD && show());
  show();
}
