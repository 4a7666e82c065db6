// A button that is replaced between press and release gets no click, so redrawing waits for it.

const LONGEST_PRESS = 1000;
let press;
let release = () => {};

addEventListener("pointerdown", () => {
  press = new Promise((resolve) => {
    release = resolve;
    setTimeout(resolve, LONGEST_PRESS);
  });
});
// The click is dispatched after `pointerup`, and before a timer that is set then.
for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => setTimeout(release));

export async function afterPress(value) {
  await press;
  return value;
}
