// A command changes what lies under the pointer: the next row, another button, or the page behind a dialog.
// So a second click on the same spot does nothing if it is part of a double click, or the command has no answer yet.

const NEAR_PX = 12;
const DOUBLE_CLICK_MS = 500;

// last is the latest click, if it was on a command's button.
let last;

// untilAnswered marks the latest click as waiting for a command.
export function untilAnswered(answer) {
  const click = last;
  if (!click) return;
  click.waiting = true;
  answer.finally(() => (click.waiting = false));
}

function onClick(event) {
  if (!event.detail) return; // A key or a script made it.
  const sameSpot = last && Math.hypot(event.clientX - last.x, event.clientY - last.y) < NEAR_PX;
  if (sameSpot && (event.detail > 1 || last.waiting)) {
    event.preventDefault();
    event.stopPropagation();
    return;
  }
  const acts = event.target.closest("[data-command] button, [data-dialog]");
  last = acts && { x: event.clientX, y: event.clientY, at: event.timeStamp };
}

export function startClicks() {
  addEventListener("click", onClick, true);
  addEventListener("keydown", () => (last = undefined), true);
  // The second half of a double click may land beside the dialog that the first opened.
  addEventListener("cancel", (event) => last && event.timeStamp - last.at < DOUBLE_CLICK_MS && event.preventDefault(), true);
}
