// The rows of a list: the cursor, the selection, and updates that leave both where they are.

const list = document.getElementById("rows");
const memory = `cursor ${location.pathname}${location.search}`;

const rows = () => [...(list?.children ?? [])];
const box = (row) => row.querySelector("input");
const selected = () => rows().filter((row) => box(row).checked);
export const cursor = () => list?.querySelector(".current");

// latest is the server's last word on the rows, which may be ahead of what is shown.
let latest = [];
let anchor;

// targets are the rows that a command applies to.
export function targets() {
  return (selected().length ? selected() : [cursor()]).filter((row) => row && !box(row).disabled && !row.matches(".busy"));
}

function point(row, focus = true) {
  cursor()?.classList.remove("current");
  row?.classList.add("current");
  if (row && focus) {
    row.querySelector(".title").focus({ preventScroll: true });
    row.scrollIntoView({ block: "nearest" });
  }
  showSelection();
}

export function move(by) {
  const all = rows();
  const from = all.indexOf(cursor());
  point(all[from < 0 ? 0 : Math.max(0, Math.min(all.length - 1, from + by))]);
}

export function toggle() {
  const row = cursor();
  if (row) box(row).click();
}

export function clear() {
  if (!selected().length && cursor()) {
    document.activeElement.blur();
    point(null);
  }
  for (const row of selected()) box(row).checked = false;
  showSelection();
}

function showSelection() {
  const all = document.getElementById("select-all");
  const bulk = document.getElementById("bulk");
  if (!all || !bulk) return;
  const count = selected().length;
  all.checked = count > 0 && count === rows().length;
  all.indeterminate = count > 0 && !all.checked;
  bulk.hidden = !count && !cursor();
  document.getElementById("bulk-count").textContent = count ? `${count} selected` : "This row";
}

// begin marks rows as being acted on, and moves the cursor on at once so that the next key need not wait.
export function begin(acted) {
  for (const row of acted) {
    row.classList.add("busy");
    row.dataset.selected = box(row).checked;
    box(row).checked = false;
  }
  if (acted.includes(cursor())) {
    const all = rows();
    const at = all.indexOf(cursor());
    const next = [...all.slice(at), ...all.slice(0, at).reverse()].find((row) => !row.matches(".busy, .gone"));
    if (next) point(next);
  }
  showSelection();
}

// finish has the next update drop rows that a command took out of the list. After a failure they are as they were,
// and the cursor goes back unless the reader has moved on.
export function finish(acted, succeeded, stayed) {
  for (const row of acted) {
    if (succeeded) {
      row.dataset.acted = "";
    } else {
      box(row).checked = stayed && row.dataset.selected === "true";
      row.classList.remove("busy");
    }
  }
  if (!succeeded && stayed && acted.length === 1) point(acted[0]);
  showSelection();
}

function patch(row, fresh) {
  row.classList.remove("gone");
  row.dataset.version = fresh.dataset.version;
  if (fresh.dataset.problem) row.dataset.problem = fresh.dataset.problem;
  const focused = row.querySelector(".title") === document.activeElement;
  // The checkbox stays, and with it the selection.
  [...row.children].slice(1).forEach((cell, i) => {
    if (!cell.isEqualNode(fresh.children[i + 1])) cell.replaceWith(fresh.children[i + 1].cloneNode(true));
  });
  if (focused) row.querySelector(".title").focus({ preventScroll: true });
}

// isEngaged reports whether moving rows would move something that the reader is on.
const isEngaged = () => rows().length > 0 && Boolean(list.matches(":hover") || cursor() || selected().length || scrollY > 0);

// update applies the server's rows. While the reader is engaged, newcomers wait behind a button
// and rows that someone else has dealt with only fade.
export function update(fresh, reorder = false) {
  if (!list) return;
  latest = fresh;
  const byID = new Map(fresh.map((row) => [row.id, row]));
  for (const row of rows()) {
    const acted = "acted" in row.dataset;
    delete row.dataset.acted;
    if (acted) row.classList.remove("busy");
    if (byID.has(row.id)) patch(row, byID.get(row.id));
    else if (acted) row.remove();
    else row.classList.add("gone");
  }
  if (reorder || !isEngaged()) showLatest();
  const waiting = fresh.filter((row) => !document.getElementById(row.id)).length;
  const button = document.getElementById("arrivals");
  button.hidden = !waiting;
  button.textContent = `Show ${waiting} more`;
  showSelection();
}

function showLatest() {
  const wanted = latest.map((row) => document.getElementById(row.id) ?? row.cloneNode(true));
  const shown = rows();
  if (wanted.length === shown.length && wanted.every((row, i) => row === shown[i])) return;
  const focused = document.activeElement;
  list.replaceChildren(...wanted);
  if (list.contains(focused)) focused.focus({ preventScroll: true });
}

export const pointAt = (id) => list && document.getElementById(id) && point(document.getElementById(id));

function onClick(event) {
  const row = event.target.closest(".row");
  if (!row) return;
  if (event.target === box(row)) {
    const all = rows();
    const ends = [all.indexOf(row), all.indexOf(event.shiftKey && all.includes(anchor) ? anchor : row)];
    for (const other of all.slice(Math.min(...ends), Math.max(...ends) + 1)) box(other).checked = box(row).checked && !box(other).disabled;
    anchor = row;
    point(row, false);
  } else if (event.target.closest(".title")) {
    sessionStorage.setItem(memory, JSON.stringify([row.id, rows().indexOf(row)]));
    sessionStorage.setItem("list", location.href);
  } else if (!event.target.closest("a") && getSelection().isCollapsed) {
    row.querySelector(".title").dispatchEvent(new MouseEvent("click", event));
  }
}

export function startList() {
  document.addEventListener("click", (event) => {
    const link = event.target.closest("[data-back]");
    if (link) link.href = sessionStorage.getItem("list") ?? link.href;
  });
  if (!list) return;
  list.addEventListener("click", onClick);
  list.addEventListener("focusin", (event) => event.target.matches(":focus-visible") && point(event.target.closest(".row"), false));
  document.getElementById("arrivals").addEventListener("click", () => update(latest, true));
  document.getElementById("select-all").addEventListener("change", (event) => {
    for (const row of rows()) box(row).checked = event.target.checked && !box(row).disabled && !row.matches(".gone");
    showSelection();
  });
  // Coming back from a row's page puts the cursor on it again, or on what has taken its place.
  const [id, index] = JSON.parse(sessionStorage.getItem(memory)) ?? [];
  sessionStorage.removeItem(memory);
  if (id) point(document.getElementById(id) ?? rows()[Math.min(index, rows().length - 1)]);
}
