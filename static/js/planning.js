// A plan's own controls: printing it, and the rows and times of its forms.

document.addEventListener("htmx:afterSettle", () => {
  const now = new Date(Date.now() - new Date().getTimezoneOffset() * 60000).toISOString();
  for (const field of document.querySelectorAll("[data-now]")) field.value ||= now.slice(0, 16);
});

let added = 10000; // Rows are ordered by their numbers, which need not run on.
document.addEventListener("click", ({ target }) => {
  const { print, addRow, remove } = target.dataset ?? {};
  if (print !== undefined) window.print();
  if (remove) target.closest(remove).remove();
  if (addRow === undefined) return;
  const template = target.parentElement.previousElementSibling;
  template.insertAdjacentHTML("beforebegin", template.innerHTML.replaceAll(".NEW.", `.${added++}.`));
  template.previousElementSibling.querySelector("input").focus();
});
