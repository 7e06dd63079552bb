const short = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const long = new Intl.DateTimeFormat(undefined, { dateStyle: "full", timeStyle: "long" });

export const formatTime = (date) => short.format(date);

// localise puts the server's UTC times in the reader's zone.
export function localise(root) {
  for (const field of root.querySelectorAll("[data-zone]")) field.value = long.resolvedOptions().timeZone;
  for (const time of root.querySelectorAll("time[datetime]")) {
    const date = new Date(time.dateTime);
    time.title = long.format(date);
    if ("local" in time.dataset) time.textContent = formatTime(date);
  }
}
