// The server says when something changed. The page then fetches itself, and takes over its live regions.

import { local } from "./base.js";
import { update } from "./list.js";
import { request } from "./requests.js";
import { localise } from "./time.js";

// served remembers each region as the server sent it, to tell a change there from the reader's own.
const served = new Map();
let queue = Promise.resolve();
let waiting = false;
// Proxies commonly refuse a header over 8 KB.
const MAX_NAMED_ROWS = 150;

// runQueued runs a request after the earlier ones, so that a stale page never lands on top of a command's result.
export function runQueued(job) {
  const result = queue.then(job);
  queue = result.catch(() => {});
  return result;
}

function isInUse(region) {
  const edited = [...region.querySelectorAll("textarea, input:not([type])")].some((field) => field.value !== field.defaultValue);
  const selection = getSelection();
  return edited || region.querySelector("textarea:focus, .menu[open], .u-select.dragging") || (!selection.isCollapsed && region.contains(selection.anchorNode));
}

function replace(region, fresh) {
  const controls = "a, button, summary, input:not([type]), select, [tabindex]";
  const focused = [...region.querySelectorAll(controls)].indexOf(document.activeElement);
  const scrolled = [...region.querySelectorAll(".scrolling")].map((box) => box.scrollTop);
  for (const details of region.querySelectorAll("details[id]")) {
    fresh.querySelector(`#${CSS.escape(details.id)}`)?.toggleAttribute("open", details.open);
  }
  region.replaceChildren(...fresh.childNodes);
  region.querySelectorAll(".scrolling").forEach((box, i) => (box.scrollTop = scrolled[i] ?? 0));
  region.querySelectorAll(controls)[focused]?.focus({ preventScroll: true });
  region.dispatchEvent(new Event("updated"));
}

// reload must be called through runQueued. It is told when the reader's own command, rather than the server, asks for it.
export async function reload({ reorder = false, own = false } = {}) {
  const asked = location.href;
  const rows = [...document.querySelectorAll(".row")].slice(0, MAX_NAMED_ROWS).map((row) => row.id);
  const { response, html } = await request(asked, { headers: { "Earshot-Rows": rows.join(" ") } });
  showOffline(response.status >= 500);
  // A filter has changed meanwhile, and its own request follows.
  if (asked !== location.href) return;
  if (response.redirected) {
    if (new URL(response.url).pathname !== location.pathname) return location.replace(response.url);
    history.replaceState(null, "", response.url);
    reorder = true;
  }
  showDeparted(response.status === 404);
  if (!response.ok) return;
  const page = new DOMParser().parseFromString(html, "text/html");
  localise(page);
  for (const region of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(region.id);
    if (!fresh || fresh.innerHTML === served.get(region.id)) continue;
    // A new report would put another "Split off" button under the pointer.
    if (isInUse(region) || (!own && region.id === "reports" && region.matches(":hover"))) continue;
    served.set(region.id, fresh.innerHTML);
    replace(region, fresh);
  }
  const fresh = page.getElementById("rows");
  update([...(fresh?.children ?? [])], reorder);
  // A row that others have pushed to the next page has not been dealt with.
  for (const id of fresh?.dataset.displaced.split(" ") ?? []) document.getElementById(id)?.classList.remove("gone");
}

export function refresh({ reorder = false } = {}) {
  if (waiting && !reorder) return;
  waiting = true;
  runQueued(() => {
    waiting = false;
    return reload({ reorder });
  }).catch(() => showOffline(true));
}

// showDeparted keeps the page, and with it the toast that confirms a hand-over and can undo it.
function showDeparted(departed) {
  const subject = document.getElementById("subject");
  if (!subject) return;
  subject.hidden = departed;
  document.getElementById("departed").hidden = !departed;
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
    stream = new EventSource(local("/live"));
    stream.onmessage = () => refresh();
    stream.onerror = () => {
      stream.close();
      refresh();
      retry = setTimeout(connect, 3000);
    };
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}
