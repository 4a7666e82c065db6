// Selecting words in a turn offers to send just those to a seat.

const offer = document.getElementById("send-selection");
// The words travel in a URL. Past this, the whole turn is sent.
const MAX_ENCODED = 12000;
const MAX_LABEL = 70;

function selected() {
  const selection = getSelection();
  if (selection.isCollapsed) return null;
  const range = selection.getRangeAt(0).cloneRange();
  const start = range.startContainer;
  const body = (start.closest ? start : start.parentElement).closest(".turn .body");
  const button = body?.closest(".turn").querySelector("[data-route]");
  if (!button?.checkVisibility()) return null;
  const inside = body.contains(range.endContainer); // A triple click runs on past the paragraph.
  if (!inside) range.setEnd(body, body.childNodes.length);
  const words = (inside ? selection : range).toString().trim();
  return words ? { button, words, box: range.getBoundingClientRect() } : null;
}

document.addEventListener("selectionchange", () => {
  const found = selected();
  offer.hidden = !found;
  if (!found) return;
  offer.style.top = `${found.box.bottom + scrollY + 6}px`;
  offer.style.left = `${Math.min(found.box.left, innerWidth - offer.offsetWidth - 24)}px`;
});

// Pressing a button would clear the selection before the click.
document.addEventListener("mousedown", (event) => {
  if (event.target === offer || event.target.matches("[data-route]")) event.preventDefault();
});
offer.addEventListener("click", () => selected()?.button.click());

document.addEventListener("htmx:configRequest", ({ detail }) => {
  const found = selected();
  if (found?.button !== detail.elt) return;
  if (encodeURIComponent(found.words).length < MAX_ENCODED) detail.parameters.quote = found.words;
  getSelection().removeAllRanges();
});

// A keyboard cannot select a page's words, so the dialog lists the sentences.
document.addEventListener("htmx:afterSettle", () => {
  const list = document.querySelector("select[data-sentences]");
  if (list?.length !== 1 || !Intl.Segmenter) return;
  const sentences = new Intl.Segmenter(undefined, { granularity: "sentence" });
  for (const { segment } of sentences.segment(list.dataset.sentences)) {
    const words = segment.trim();
    const label = words.length > MAX_LABEL ? `${words.slice(0, MAX_LABEL)}…` : words;
    if (/\p{L}/u.test(words)) list.add(new Option(label, words));
  }
});
