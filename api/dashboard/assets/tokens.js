// A new token stays on the page until it is dismissed.

function copy(button) {
  getSelection().selectAllChildren(button.closest("[data-secret]").querySelector(".secret"));
  // navigator.clipboard is missing over plain HTTP.
  button.textContent = document.execCommand("copy") ? "Copied" : "Copy it by hand";
}

export function startTokens() {
  document.addEventListener("click", ({ target }) => {
    if (target.matches("[data-copy]")) copy(target);
    if (target.matches("[data-forget]")) target.closest("[data-secret]").remove();
  });
  document.addEventListener("htmx:afterRequest", ({ detail: { elt, xhr } }) => {
    if (!elt.matches("[data-reset]") || xhr.status !== 200) return;
    elt.reset();
    for (const refusal of document.querySelectorAll("#new-tokens > [role=alert]")) refusal.remove();
  });
}
