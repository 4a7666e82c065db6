// Adding and removing seats on the home page.

const seats = document.getElementById("seats");
const add = document.getElementById("add-seat");
const names = seats.dataset.names.split(" ");

function limit() {
  add.disabled = seats.children.length >= names.length;
  for (const button of seats.querySelectorAll("button")) button.disabled = seats.children.length <= 2;
}

function changed() {
  limit();
  seats.dispatchEvent(new Event("change", { bubbles: true }));
}

add.addEventListener("click", () => {
  const taken = [...seats.querySelectorAll("[name='seat.name']")].map((field) => field.value);
  seats.append(document.getElementById("seat-template").content.cloneNode(true));
  const name = seats.lastElementChild.querySelector("input");
  name.value = names.find((candidate) => !taken.includes(candidate));
  name.select();
  name.focus();
  changed();
});

document.getElementById("five-roles").addEventListener("click", () => {
  seats.replaceChildren(document.getElementById("five-roles-template").content.cloneNode(true));
  changed();
});

seats.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-remove-seat]")) return;
  target.parentElement.remove();
  changed();
  add.focus();
});

limit();
