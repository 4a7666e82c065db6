// Text that is still being written, and the timers beside it.

import { follow } from "./follow.js";

const { url } = document.getElementById("console").dataset;
const streams = new Map();
let painting = false;

export function addDelta({ turn, attempt, offset, text }) {
  let stream = streams.get(turn);
  if (!stream || attempt > stream.attempt) {
    stream = { attempt, text: "", codePoints: 0, html: "", rendered: 0, rendering: false };
    streams.set(turn, stream);
  }
  if (attempt < stream.attempt || offset > stream.codePoints) return;
  const fresh = [...text].slice(stream.codePoints - offset); // A reconnection starts again at 0.
  stream.text += fresh.join("");
  stream.codePoints += fresh.length;
  if (painting) return;
  painting = true;
  requestAnimationFrame(() => {
    painting = false;
    paint();
    follow();
  });
}

function withNames(text) {
  const seats = [...document.querySelectorAll("#cursor data")];
  const name = (alias) => seats.find((seat) => seat.value === alias)?.textContent ?? alias;
  return text.replace(/\bSpeaker [A-Z]\b/g, name);
}

// Finished paragraphs go to the server, whose Markdown is the only one that is trusted.
async function render(stream) {
  const end = stream.text.lastIndexOf("\n\n") + 2;
  const text = stream.text.slice(0, end);
  const insideCode = text.split("```").length % 2 === 0;
  if (stream.rendering || end <= Math.max(stream.rendered, 1) || insideCode) return;
  stream.rendering = true;
  const response = await fetch(`${url}preview`, {
    method: "POST",
    redirect: "error",
    headers: { "X-CSRFToken": document.body.dataset.csrf },
    body: new URLSearchParams({ text }),
  }).catch(() => null);
  if (!response?.ok) return; // It stays plain until the turn ends.
  Object.assign(stream, { html: await response.text(), rendered: end, rendering: false });
  paint();
}

export function paint() {
  for (const element of document.querySelectorAll(".live")) {
    const stream = streams.get(element.dataset.turn);
    if (stream?.attempt !== Number(element.dataset.attempt)) continue;
    const [finished, tail] = element.children;
    if (Number(element.dataset.rendered ?? 0) !== stream.rendered) {
      finished.innerHTML = stream.html;
      element.dataset.rendered = stream.rendered;
    }
    const text = withNames(stream.text.slice(stream.rendered));
    // Adding to the text, where replacing it would lose the reader's selection.
    if (tail.firstChild && text.startsWith(tail.textContent)) tail.firstChild.appendData(text.slice(tail.textContent.length));
    else tail.textContent = text;
    element.classList.add("begun");
    render(stream);
  }
  tick();
}

function tick() {
  for (const timer of document.querySelectorAll("[data-elapsed], [data-countdown]")) {
    const { elapsed, countdown } = timer.dataset;
    timer.shownAt ??= Date.now();
    const seconds = Math.floor(Number(elapsed ?? countdown) + (Date.now() - timer.shownAt) / 1000);
    if (elapsed) timer.textContent = `${Math.max(seconds, 0)} s`;
    else timer.textContent = seconds < 0 ? ` in ${-seconds} s` : "";
  }
}
setInterval(tick, 500);
