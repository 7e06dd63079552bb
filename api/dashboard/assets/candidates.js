// The search in the Duplicate dialog. Its list only ever holds the answer to the text that is in the box.

import { local } from "./base.js";
import { askedAbout, fetchPart, fill } from "./commands.js";

const TYPING_MS = 150;

const box = document.querySelector("#duplicate [type=search]");
const list = document.getElementById("candidates");
let latest = Promise.resolve();

function search(delay) {
  list.replaceChildren();
  list.setAttribute("aria-busy", "true");
  const own = new Promise((resolve) => setTimeout(resolve, delay)).then(async () => {
    if (own !== latest) return;
    const search = new URLSearchParams({ q: box.value, problem: askedAbout()[0].problem ?? "" });
    const { html } = await fetchPart(local(`/parts/candidates?${search}`));
    if (own !== latest) return;
    fill(list, html);
    list.removeAttribute("aria-busy");
  });
  latest = own;
}

// searching returns null if the list is up to date, and otherwise a promise of its options.
export const searching = () => (list?.hasAttribute("aria-busy") ? latest.then(() => list.querySelectorAll("button")) : null);

export function startCandidates() {
  box?.addEventListener("input", () => search(TYPING_MS));
  box?.closest("dialog").addEventListener("opened", () => {
    box.value = "";
    search(0);
  });
}
