// Filters live in the URL. A menu's change is applied in place, so that the keyboard stays on it.

import { refresh } from "./live.js";

function addressOf(form) {
  const filled = new URLSearchParams([...new FormData(form)].filter(([, value]) => value.trim() !== ""));
  // A new search looks in every tab.
  if (form.elements.q?.value !== form.elements.q?.defaultValue) filled.delete("status");
  return form.getAttribute("action") + (filled.size ? `?${filled}` : "");
}

// A picker shows local time, while its hidden field holds an instant that means the same to everyone.
function connectPicker(picker) {
  const [date, time] = picker.elements;
  if (picker.dataset.instant) {
    const at = new Date(picker.dataset.instant);
    [date.defaultValue, time.defaultValue] = new Date(at - at.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).split("T");
  }
  picker.addEventListener("change", () => {
    const wholeDay = picker.dataset.sets === "to" ? "23:59:59" : "00:00";
    const at = new Date(`${date.value}T${time.value || wholeDay}`);
    picker.form.elements[picker.dataset.sets].value = at.toJSON()?.replace(".000", "") ?? "";
  });
}

export function startFilters() {
  let shown = location.search;
  document.querySelectorAll("[data-sets]").forEach(connectPicker);
  for (const form of document.querySelectorAll("form[data-filters]")) {
    form.addEventListener("change", ({ target }) => {
      if (!target.matches("select")) return;
      const url = new URL(location.href);
      url.searchParams.delete("cursor");
      url.searchParams.set(target.name, target.value);
      if (!target.value) url.searchParams.delete(target.name);
      history.pushState(null, "", url);
      shown = location.search;
      for (const option of target.options) option.defaultSelected = option.selected;
      refresh({ reorder: true });
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      location.assign(addressOf(form));
    });
    // Going back may restore what was typed for the page that followed.
    addEventListener("pageshow", ({ persisted }) => persisted && form.reset());
    addEventListener("popstate", () => location.search !== shown && location.reload());
  }
  document.addEventListener("click", (event) => {
    for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(event.target);
  });
}
