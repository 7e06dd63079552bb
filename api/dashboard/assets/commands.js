// Sends command forms, shows their outcome, and opens the dialogs that hold them.
//
// A command takes its targets and their versions from the screen at the moment it is chosen. It then waits its turn,
// and the screen moves on at once, so that the next key has something true to act on.

import { untilAnswered } from "./clicks.js";
import { begin, finish, pointAt, targets } from "./list.js";
import { runQueued, reload } from "./live.js";
import { request } from "./requests.js";

const toast = document.getElementById("toast");
const TOAST_MS = 15_000;
let fading;
// lastActed is the row that an undo brings the cursor back to.
let lastActed;
// asked holds what the open dialog is about.
let asked = [];
export const askedAbout = () => asked;
// inputs counts keys and clicks, to tell whether the person has moved on since a command.
let inputs = 0;
// unfinished counts the commands whose result is not on the screen yet.
let unfinished = 0;
export const isBusy = () => unfinished > 0;
// successors maps a version on the screen to what the person's own commands have made of it meanwhile.
const successors = new Map();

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

export function fill(element, html) {
  element.replaceChildren(...new DOMParser().parseFromString(html, "text/html").body.childNodes);
}

function showToast(html) {
  fill(toast, html);
  clearTimeout(fading);
  fading = setTimeout(() => toast.replaceChildren(), toast.querySelector("[data-lasts]")?.dataset.lasts ?? TOAST_MS);
}

export async function fetchPart(url, options) {
  try {
    const { response, html } = await request(url, options);
    return { ok: response.ok, html };
  } catch {
    return { ok: false, html: '<p class="banner bad" role="alert">Earshot did not answer. Check the page before trying again.</p>' };
  }
}

// bind returns the command that a form stands for at this moment, or null if it has nothing to act on.
function bind(form, submitter) {
  const body = new URLSearchParams(new FormData(form, submitter));
  const subject = form.dataset.command;
  const needsIDs = !body.has("id") && (subject === "problem" || subject === "report");
  const dialog = form.closest("dialog");
  const about = needsIDs ? (dialog ? asked : shown()) : [];
  if (needsIDs && !about.length) return null;
  for (const [id = "", version] of new Map(about.map((one) => [subject === "problem" ? one.problem : one.id, one.version]))) {
    body.append("id", id);
    if (!body.has(`version.${id}`)) body.set(`version.${id}`, version);
  }
  const rows = about.map((one) => one.element).filter((element) => element.matches(".row"));
  return { form, body, dialog, about, rows, inputs };
}

function submit(form, submitter) {
  const command = bind(form, submitter);
  if (!command || "sending" in form.dataset) return;
  if (command.dialog) {
    command.dialog.close();
    form.reset();
  } else if (!form.closest("#bulk")) {
    // A list's buttons serve one row after another. Any other form waits for its answer.
    form.dataset.sending = "";
  }
  begin(command.rows);
  untilAnswered(enqueue(() => command));
}

// undo takes back the last command, which may still be on its way.
export function undo() {
  const chosenAt = inputs;
  enqueue(() => {
    const button = toast.querySelector("[data-key=z]");
    return button && { ...bind(button.form, button), inputs: chosenAt };
  });
}

// enqueue sends the command that next returns once its turn has come. Its promise ends with the server's answer.
function enqueue(next) {
  const answered = Promise.withResolvers();
  unfinished++;
  runQueued(async () => {
    const command = next();
    const ok = command && (await send(command));
    answered.resolve();
    if (command) await refresh(command, ok);
  })
    .catch(() => {}) // The live stream notices a lost server, and catches up afterwards.
    .finally(() => {
      answered.resolve();
      if (--unfinished === 0) successors.clear();
    });
  return answered.promise;
}

async function send(command) {
  const { form, body, dialog, rows } = command;
  const onScreen = new Map(body.getAll("id").map((id) => [id, `${id} ${body.get(`version.${id}`)}`]));
  for (const [id, key] of onScreen) {
    if (successors.has(key)) body.set(`version.${id}`, successors.get(key));
  }
  const { ok, html } = await fetchPart(form.getAttribute("action"), { method: "POST", body });
  delete form.dataset.sending;
  const stayed = command.inputs === inputs;
  finish(rows, ok, stayed);
  if (!ok && dialog && stayed) {
    reopen(command, html);
    return false;
  }
  showToast(html);
  if (!ok) return false;
  if (body.has("undo_id")) successors.clear();
  for (const { dataset } of toast.querySelectorAll("[data-changed]")) {
    if (dataset.nextVersion) successors.set(onScreen.get(dataset.changed), dataset.nextVersion);
  }
  if (!dialog) settle(form);
  return true;
}

// refresh follows a refusal too, so that the screen shows what someone else has done.
async function refresh(command, ok) {
  const undone = ok && command.body.has("undo_id");
  if (ok && !undone) lastActed = command.rows[0]?.id;
  await reload({ reorder: undone, own: true });
  if (undone && lastActed && command.inputs === inputs) pointAt(lastActed);
}

// reopen brings a dialog back as it was filled in, with the reason for its refusal.
function reopen({ form, body, dialog, about }, html) {
  asked = about;
  for (const field of form.querySelectorAll("input:not([type=hidden]), textarea, select")) {
    if (field.type === "checkbox") field.checked = body.getAll(field.name).includes(field.value);
    else field.value = body.get(field.name);
  }
  fill(dialog.querySelector("[data-errors]"), html);
  dialog.showModal();
  form.querySelector("input:not([type=hidden])")?.focus();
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
  dialog.dispatchEvent(new Event("opened"));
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
  addEventListener("keydown", () => inputs++, true);
  document.addEventListener("click", (event) => event.detail && inputs++, true);
  document.addEventListener("htmx:afterSwap", ({ target }) => target.id === "outcome" && target.firstElementChild?.scrollIntoView({ block: "nearest" }));
}
