// Shortcuts. Most only click the control that carries their data-key, so keys and buttons cannot differ.

import { clear, cursor, move, toggle } from "./list.js";
import { inTurn } from "./live.js";

const enabled = () => localStorage.getItem("shortcuts") !== "off";
const isTyping = (element) => element.matches("textarea, select, input:not([type=checkbox])");

const listKeys = {
  j: () => move(1),
  k: () => move(-1),
  x: toggle,
  o: () => cursor()?.querySelector(".title").click(),
  Escape: clear,
};

function press(key) {
  const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (control?.matches("[type=search]")) {
    control.focus();
    control.select();
  } else {
    control?.click();
  }
  return Boolean(control);
}

// In a dialog the arrows walk its options, and Enter in its search goes to the first of them.
function inDialog(event, dialog) {
  const stops = [...dialog.querySelectorAll("[type=search], .options button")];
  const by = { ArrowDown: 1, ArrowUp: -1, Enter: event.target.matches("[type=search]") ? 1 : 0 }[event.key];
  if (!by || !stops.includes(event.target)) return;
  event.preventDefault();
  stops[stops.indexOf(event.target) + by]?.focus();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const dialog = document.querySelector("dialog[open]");
  if (dialog) return inDialog(event, dialog);
  if (event.key === "Escape") {
    document.querySelector(".menu[open]")?.removeAttribute("open");
    if (isTyping(event.target)) return event.target.blur();
  }
  if (isTyping(event.target) || !enabled()) return;

  const key = (cursor() && { ArrowDown: "j", ArrowUp: "k" }[event.key]) || event.key;
  if (listKeys[key] && document.getElementById("rows")) {
    event.preventDefault();
    listKeys[key]();
  } else if (event.repeat) {
    // A key that is held down must not work its way through the inbox.
  } else if (key === "z") {
    // The last command may still be on its way, and its undo with it.
    inTurn(() => press(key));
  } else if (press(key)) {
    event.preventDefault();
  }
}

export function startKeys() {
  document.addEventListener("keydown", onKey);
  const setting = document.getElementById("shortcuts-on");
  setting.checked = enabled();
  setting.addEventListener("change", () => localStorage.setItem("shortcuts", setting.checked ? "on" : "off"));
}
