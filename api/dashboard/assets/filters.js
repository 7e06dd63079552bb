// Filters live in the URL, so each change is an ordinary visit.

function visit(form) {
  const filled = [...new FormData(form)].filter(([, value]) => value.trim() !== "");
  const query = new URLSearchParams(filled).toString();
  location.assign(form.getAttribute("action") + (query && `?${query}`));
}

// A picker shows local time, while its hidden field holds an instant that means the same to everyone.
function connectPicker(picker) {
  if (picker.dataset.instant) {
    const date = new Date(picker.dataset.instant);
    picker.value = new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
  }
  picker.addEventListener("change", () => {
    picker.form.elements[picker.dataset.sets].value = picker.value && new Date(picker.value).toISOString().replace(".000", "");
  });
}

export function startFilters() {
  document.querySelectorAll("[data-sets]").forEach(connectPicker);
  for (const form of document.querySelectorAll("form[data-filters]")) {
    form.addEventListener("change", (event) => event.target.matches("select") && visit(form));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      visit(form);
    });
  }
  document.addEventListener("click", (event) => {
    for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(event.target);
  });
}
