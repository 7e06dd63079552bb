// Earshot may be served under a path, and this file is always at assets/VERSION/ below it.
const base = new URL("../..", import.meta.url).pathname.slice(0, -1);

// local turns one of Earshot's paths into what the browser must ask for. Paths in a page's links have had that done.
export const local = (path) => base + path;
