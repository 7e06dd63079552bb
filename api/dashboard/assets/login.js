// A sign-in link works once. A second submit would cancel the first, whose answer holds the session.

let sent = false;
addEventListener("pageshow", (event) => (sent &&= !event.persisted));
addEventListener("submit", (event) => {
  if (sent) event.preventDefault();
  sent = true;
});
