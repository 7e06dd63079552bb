// The server says when something changed. The page then fetches itself, and takes over its live regions.

import { update } from "./list.js";
import { localise } from "./time.js";

// served remembers each region as the server sent it, to tell a change there from the reader's own.
const served = new Map();
let turn = Promise.resolve();
let waiting = false;

// inTurn runs a request after the earlier ones, so that a stale page never lands on top of a command's result.
export function inTurn(job) {
  const result = turn.then(job);
  turn = result.catch(() => {});
  return result;
}

function isInUse(region) {
  const edited = [...region.querySelectorAll("textarea")].some((field) => field.value !== field.defaultValue);
  const selection = getSelection();
  return edited || region.querySelector("textarea:focus, .menu[open]") || (!selection.isCollapsed && region.contains(selection.anchorNode));
}

function replace(region, fresh) {
  const controls = "a, button, summary, [tabindex]";
  const focused = [...region.querySelectorAll(controls)].indexOf(document.activeElement);
  const scrolled = [...region.querySelectorAll(".scrolling")].map((box) => box.scrollTop);
  for (const details of region.querySelectorAll("details[id]")) {
    fresh.querySelector(`#${CSS.escape(details.id)}`)?.toggleAttribute("open", details.open);
  }
  region.replaceChildren(...fresh.childNodes);
  region.querySelectorAll(".scrolling").forEach((box, i) => (box.scrollTop = scrolled[i] ?? 0));
  region.querySelectorAll(controls)[focused]?.focus({ preventScroll: true });
}

// reload must be called in turn. It is told when the reader's own command, rather than the server, asks for it.
export async function reload({ reorder = false, own = false } = {}) {
  const response = await fetch(location.href);
  if (response.redirected) return location.replace(response.url);
  if (response.status === 404 && document.getElementById("subject")) return location.reload();
  if (!response.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  localise(page);
  for (const region of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(region.id);
    if (!fresh || fresh.innerHTML === served.get(region.id)) continue;
    // A new report would put another "Split off" button under the pointer.
    if (isInUse(region) || (!own && region.id === "reports" && region.matches(":hover"))) continue;
    served.set(region.id, fresh.innerHTML);
    replace(region, fresh);
  }
  update([...(page.getElementById("rows")?.children ?? [])], reorder);
}

function refresh() {
  if (waiting) return;
  waiting = true;
  inTurn(() => {
    waiting = false;
    return reload();
  }).catch(() => showOffline(true));
}

const showOffline = (offline) => (document.getElementById("offline").hidden = !offline);

export function startLive() {
  for (const region of document.querySelectorAll("[data-live]")) served.set(region.id, region.innerHTML);
  let stream;
  let retry;
  // A hidden tab lets its stream go: over HTTP/1.1 a browser has only six connections to a host.
  const connect = () => {
    stream?.close();
    clearTimeout(retry);
    if (document.hidden) return;
    stream = new EventSource("/live");
    stream.onmessage = () => {
      showOffline(false);
      refresh();
    };
    stream.onerror = () => {
      stream.close();
      refresh();
      retry = setTimeout(connect, 3000);
    };
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}
