// Every request goes through here or through htmx, so that a slow or failed one always shows.

const SLOW_MS = 600;
const TIMEOUT_MS = 15_000;
const UNANSWERED = '<p class="banner bad" role="alert">Earshot did not answer. Try again.</p>';

const slow = new Set();

// watch shows the notice while a request is slow. It returns the function to call when the request ends.
function watch() {
  const show = () => (document.getElementById("working").hidden = !slow.size);
  const timer = setTimeout(() => {
    slow.add(timer);
    show();
  }, SLOW_MS);
  return () => {
    clearTimeout(timer);
    slow.delete(timer);
    show();
  };
}

// request is fetch with a deadline. It returns the response and its text.
export async function request(url, options) {
  const ended = watch();
  try {
    const response = await fetch(url, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
    return { response, html: await response.text() };
  } finally {
    ended();
  }
}

export function startRequests() {
  htmx.config.timeout = TIMEOUT_MS;
  document.addEventListener("htmx:beforeSend", ({ detail: { xhr, target } }) => {
    const ended = watch();
    target.ariaBusy = "true";
    xhr.addEventListener("loadend", () => {
      ended();
      target.ariaBusy = null;
    });
  });
  // The last answer gives way to the failure, so that it cannot pass for this one's.
  for (const failure of ["htmx:sendError", "htmx:timeout"]) {
    document.addEventListener(failure, ({ detail: { elt, target } }) => {
      htmx.swap(target, UNANSWERED, { swapStyle: elt.getAttribute("hx-swap") ?? "innerHTML" });
    });
  }
}
