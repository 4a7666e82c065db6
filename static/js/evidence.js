// A citation in a model's text opens its passage.

const url = location.pathname.replace(/[^/]*$/, "");

document.addEventListener("click", ({ target }) => {
  if (!target.matches?.("button.cite")) return;
  const turn = target.closest(".turn")?.id ?? target.closest("[data-source]")?.dataset.source ?? "";
  htmx.ajax("GET", `${url}evidence/${encodeURIComponent(target.value)}?turn=${turn}`, { target: "#dialog", swap: "innerHTML" });
});

function markFlagged() {
  for (const flag of document.querySelectorAll(".turn .flag[data-cited]")) {
    const cited = flag.dataset.cited.split(", ");
    for (const cite of flag.closest(".turn").querySelectorAll(".cite")) {
      if (cited.includes(cite.value)) cite.classList.add("flagged");
    }
  }
}

document.addEventListener("htmx:afterSettle", () => {
  markFlagged();
  document.querySelector(".page mark, .page .cited")?.scrollIntoView({ block: "nearest" });
});
markFlagged();
