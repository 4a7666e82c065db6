// A field with data-draft keeps what was typed across swaps and reloads, until it is sent.

const key = (field) => `moot draft ${field.dataset.draft}`;

export function restoreDrafts() {
  for (const field of document.querySelectorAll("[data-draft]")) {
    const draft = localStorage.getItem(key(field));
    if (draft !== null && field.value !== draft) field.value = draft;
  }
}

document.addEventListener("input", ({ target }) => {
  if (target.dataset.draft) localStorage.setItem(key(target), target.value);
});

document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
  const { elt, formData } = detail.requestConfig;
  if (!elt.matches("form") || detail.xhr.status >= 300) return;
  if (detail.xhr.getResponseHeader("HX-Redirect") === "/sign-in") return;
  for (const field of elt.querySelectorAll("[data-draft]")) {
    if (formData.get(field.name) !== field.value) continue; // typed on since it was sent
    localStorage.removeItem(key(field));
    field.value = "";
  }
});

document.addEventListener("htmx:afterSettle", restoreDrafts);
restoreDrafts();
