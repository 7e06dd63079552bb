// Shortcuts. Most only click the control that carries their data-key, so keys and buttons cannot differ.

import { searching } from "./candidates.js";
import { isBusy, undo } from "./commands.js";
import { clear, cursor, move, toggle } from "./list.js";
import { runQueued } from "./live.js";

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

// held is null, or the keys that were typed while an earlier one waits for the server.
let held = null;

// hold keeps keys until the wait is over, and then types them. A wait that gives false drops them.
function hold(wait) {
  held = [];
  wait.then((keep) => {
    const keys = keep ? held : [];
    held = null;
    keys.forEach(retype);
  });
}

// retype also does what the browser would have done with the key.
function retype(key) {
  const target = document.activeElement;
  if (held) return held.push(key);
  if (handle(key, target, false)) return;
  if (key === "Escape") {
    target.closest("dialog")?.close();
  } else if (key === "Enter") {
    if (isTyping(target)) target.form?.requestSubmit();
    else target.click();
  } else if (isTyping(target) && (key.length === 1 || key === "Backspace")) {
    target.value = key === "Backspace" ? target.value.slice(0, -1) : target.value + key;
    target.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

// In a dialog the arrows walk its options, and Enter in its search goes to the first of them.
function inDialog(key, target, dialog) {
  const inSearch = target.matches("[type=search]");
  const stops = [...dialog.querySelectorAll("[type=search], .options button")];
  const by = { ArrowDown: 1, ArrowUp: -1, Enter: inSearch ? 1 : 0 }[key];
  if (!by || !stops.includes(target)) return false;
  const results = inSearch && by > 0 && searching();
  if (results) {
    // Keys may choose unseen only where there is no choice, as for a pasted id.
    hold(
      results.then((options) => {
        options[0]?.focus();
        return options.length === 1;
      }),
    );
  } else {
    stops[stops.indexOf(target) + by]?.focus();
  }
  return true;
}

// handle reports whether it has used the key.
function handle(pressed, target, repeat) {
  const dialog = document.querySelector("dialog[open]");
  if (dialog) return inDialog(pressed, target, dialog);
  if (pressed === "Escape") {
    document.querySelector(".menu[open]")?.removeAttribute("open");
    if (isTyping(target)) {
      target.blur();
      return false;
    }
  }
  if (isTyping(target) || !enabled()) return false;

  const key = (cursor() && { ArrowDown: "j", ArrowUp: "k" }[pressed]) || pressed;
  if (listKeys[key] && document.getElementById("rows")) {
    listKeys[key]();
    return true;
  }
  // A key that is held down must not work its way through the inbox.
  if (repeat) return false;
  if (key === "z") {
    undo();
    return true;
  }
  if (press(key)) return true;
  if (!isBusy() || key.length > 1) return false;
  // Its button may come with the result of a command that is on its way, as Reopen does after Resolve.
  hold(runQueued(() => press(key)).then(() => true));
  return true;
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (held && !event.repeat) held.push(event.key);
  else if (!held && !handle(event.key, event.target, event.repeat)) return;
  event.preventDefault();
}

export function startKeys() {
  document.addEventListener("keydown", onKey);
  const setting = document.getElementById("shortcuts-on");
  setting.checked = enabled();
  setting.addEventListener("change", () => localStorage.setItem("shortcuts", setting.checked ? "on" : "off"));
}
