// Sends command forms, shows their outcome, and opens the dialogs that hold them.

import { begin, finish, pointAt, targets } from "./list.js";
import { inTurn, reload } from "./live.js";

const toast = document.getElementById("toast");
const TOAST_MS = 15_000;
let fading;
// lastActed is the row that an undo brings the cursor back to.
let lastActed;
// asked holds what the open dialog is about.
let asked = [];

// subjects returns the elements that name what a command is about: the page's subject, or rows.
function subjects() {
  const page = document.getElementById("subject");
  return page ? [page] : targets();
}

const problemOf = (element) => element.dataset.problem ?? element.querySelector("[data-problem]")?.dataset.problem;

const versionOf = (element) => element.dataset.version ?? element.querySelector("[data-version]").dataset.version;

// shown returns the subjects as they are now on the screen. A dialog keeps these, whatever changes behind it.
const shown = () =>
  subjects().map((element) => ({ element, id: element.dataset.id ?? element.id, problem: problemOf(element), version: versionOf(element) }));

function show(into, html) {
  into.replaceChildren(...new DOMParser().parseFromString(html, "text/html").body.childNodes);
  if (into !== toast) return;
  clearTimeout(fading);
  if (!toast.querySelector("[data-sticky]")) fading = setTimeout(() => toast.replaceChildren(), TOAST_MS);
}

async function post(url, body) {
  try {
    const response = await fetch(url, { method: "POST", body });
    return { ok: response.ok, html: await response.text() };
  } catch {
    return { ok: false, html: '<p class="banner bad" role="alert">Earshot did not answer. Check the page before trying again.</p>' };
  }
}

function submit(form, submitter) {
  const body = new URLSearchParams(new FormData(form, submitter));
  const subject = form.dataset.command;
  const needsIDs = !body.has("id") && (subject === "problem" || subject === "report");
  const dialog = form.closest("dialog");
  const about = needsIDs ? (dialog ? asked : shown()) : [];
  if ((needsIDs && !about.length) || "sending" in form.dataset) return;
  for (const [id = "", version] of new Map(about.map((one) => [subject === "problem" ? one.problem : one.id, one.version]))) {
    body.append("id", id);
    if (!body.has(`version.${id}`)) body.set(`version.${id}`, version);
  }
  const rows = about.map((one) => one.element).filter((element) => element.matches(".row"));
  const isUndo = body.has("step");
  // A list's buttons serve one row after another. Any other form waits for its answer.
  if (!form.closest("#bulk")) form.dataset.sending = "";
  if (!dialog) begin(rows);

  inTurn(async () => {
    const { ok, html } = await post(form.getAttribute("action"), body);
    delete form.dataset.sending;
    show(!ok && dialog?.open ? dialog.querySelector("[data-errors]") : toast, html);
    if (ok && dialog) {
      dialog.close();
      begin(rows);
    }
    finish(rows, ok);
    if (!ok) return;
    settle(form);
    if (!isUndo) lastActed = rows[0]?.id;
    await reload({ reorder: isUndo, own: true });
    if (isUndo && lastActed) pointAt(lastActed);
  }).catch(() => {}); // The live stream notices a lost server, and catches up afterwards.
}

// settle leaves a form that was carried out with no edits, so that its region can be updated.
function settle(form) {
  for (const field of form.querySelectorAll("textarea")) {
    field.defaultValue = field.value;
    field.blur();
  }
  form.reset();
  form.closest(".menu")?.removeAttribute("open");
}

function open(id) {
  const dialog = document.getElementById(id);
  if (dialog.querySelector("[data-command]")) {
    asked = shown();
    if (!asked.length) return;
    dialog.querySelector("[data-about]").textContent = asked.length > 1 ? `${asked.length} rows` : asked[0].element.querySelector(".agent").textContent;
  }
  dialog.querySelector("[data-errors]").replaceChildren();
  dialog.showModal();
  const search = dialog.querySelector("[hx-get]");
  if (search) {
    search.value = "";
    document.getElementById("candidates").replaceChildren();
    htmx.trigger(search, "opened");
  }
}

export function startCommands() {
  document.addEventListener("submit", (event) => {
    if (!event.target.matches("[data-command]")) return;
    event.preventDefault();
    submit(event.target, event.submitter);
  });
  document.addEventListener("click", (event) => {
    const opener = event.target.closest("[data-dialog]");
    if (opener) open(opener.dataset.dialog);
    if (event.target.closest("[data-dismiss]")) toast.replaceChildren();
  });
  document.addEventListener("htmx:configRequest", ({ target, detail }) => {
    if (target.closest("#duplicate")) detail.parameters.problem = asked[0]?.problem ?? "";
  });
  document.addEventListener("htmx:afterSwap", ({ target }) => target.id === "outcome" && target.firstElementChild?.scrollIntoView({ block: "nearest" }));
}
