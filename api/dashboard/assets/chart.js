// Draws reports over time, marks releases, and turns a drag into the inbox for that window.

import { local } from "./base.js";
import { formatTime } from "./time.js";

const HEIGHT = 280;
const region = document.getElementById("series");
let box;
// discard removes the chart that is shown, and what watches for it.
let discard;

// colour resolves a light-dark() variable, which a canvas cannot read.
function colour(name) {
  box.style.color = `var(--${name})`;
  const resolved = getComputedStyle(box).color;
  box.style.color = "";
  return resolved;
}

function drawReleases(plot, releases) {
  const { ctx, bbox } = plot;
  const px = devicePixelRatio;
  ctx.save();
  ctx.font = `500 ${11 * px}px ${getComputedStyle(box).fontFamily}`;
  ctx.textAlign = "left";
  ctx.textBaseline = "bottom";
  ctx.strokeStyle = ctx.fillStyle = colour("muted");
  ctx.lineWidth = px;
  ctx.setLineDash([3 * px, 3 * px]);
  // Releases come newest first. A name that would overlap a newer one is left out.
  let free = Infinity;
  for (const { at, name } of releases) {
    const x = Math.round(plot.valToPos(at, "x", true));
    ctx.beginPath();
    ctx.moveTo(x, bbox.top - 4 * px);
    ctx.lineTo(x, bbox.top + bbox.height);
    ctx.stroke();
    const width = ctx.measureText(name).width;
    const left = Math.max(0, Math.min(x - width / 2, ctx.canvas.width - width));
    if (left + width < free) {
      ctx.fillText(name, left, bbox.top - 6 * px);
      free = left - 8 * px;
    }
  }
  ctx.restore();
}

// openWindow widens a selection to whole bars.
function openWindow(plot, chart, left, right) {
  const bar = (position) => Math.max(0, Math.min(chart.reports.length - 1, Math.floor((plot.posToVal(position, "x") - chart.start) / chart.step)));
  const instant = (seconds) => new Date(seconds * 1000).toISOString().replace(".000", "");
  const url = new URL(local(chart.inbox), location.href);
  url.searchParams.set("from", instant(chart.start + bar(left) * chart.step));
  url.searchParams.set("to", new Date((chart.start + (bar(right) + 1) * chart.step) * 1000 - 1).toISOString());
  location.assign(url);
}

// Pointer events serve a finger as well as a mouse, which uPlot's own selection does not.
function listenForDrags(plot, chart) {
  let start;
  const position = (event) => Math.max(0, Math.min(plot.over.clientWidth, event.clientX - plot.over.getBoundingClientRect().left));
  const ends = (event) => [Math.min(start, position(event)), Math.max(start, position(event))];
  const select = (left, right) => {
    plot.setSelect({ left, width: right - left, top: 0, height: plot.over.clientHeight }, false);
    // live.js leaves the chart alone meanwhile.
    plot.root.querySelector(".u-select").classList.toggle("dragging", start !== undefined);
  };
  plot.over.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    start = position(event);
    plot.over.setPointerCapture(event.pointerId);
  });
  plot.over.addEventListener("pointermove", (event) => start !== undefined && select(...ends(event)));
  plot.over.addEventListener("pointerup", (event) => {
    if (start !== undefined) openWindow(plot, chart, ...ends(event));
    start = undefined;
  });
  plot.over.addEventListener("pointercancel", () => {
    start = undefined;
    select(0, 0);
  });
}

// The arrows move over the bars, whose figures the legend gives, and Enter opens one.
function listenForKeys(plot, chart) {
  const last = chart.reports.length - 1;
  const positionOf = (bar) => plot.valToPos(chart.start + (bar + 0.5) * chart.step, "x");
  plot.root.querySelector(".u-legend").ariaLive = "polite";
  box.addEventListener("keydown", (event) => {
    const at = plot.cursor.idx ?? last + 1;
    if (event.key === "Enter" && at <= last) return openWindow(plot, chart, positionOf(at), positionOf(at));
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: last }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    plot.setCursor({ left: positionOf(Math.max(0, Math.min(last, to))), top: 0 });
  });
}

function draw(chart) {
  const times = chart.reports.map((_, i) => chart.start + (i + 0.5) * chart.step);
  const critical = chart.claimed.map((n, i) => n + chart.verified[i]);
  const paths = uPlot.paths.bars({ size: [0.8, 48] });
  // Each bar is drawn over the one that includes it, and its legend gives its own number.
  const bars = (label, name, values) => ({
    label, paths, fill: () => colour(name), stroke: () => colour(name), width: 0, points: { show: false },
    value: (_plot, _value, _series, i) => (i == null ? values.reduce((a, b) => a + b) : values[i]).toLocaleString(),
  });
  const axis = { stroke: () => colour("muted"), font: `11px ${getComputedStyle(box).fontFamily}`, ticks: { show: false } };
  const tick = new Intl.DateTimeFormat(undefined, times.length * chart.step > 86_400 ? { month: "short", day: "numeric" } : { timeStyle: "short", hourCycle: "h23" });
  const size = () => ({ width: box.clientWidth - 12, height: HEIGHT });

  const plot = new uPlot({
    ...size(),
    padding: [24, 24, 0, 0],
    cursor: { y: false, points: { show: false }, drag: { x: false, y: false }, bind: { mousedown: () => null, dblclick: () => null } },
    scales: {
      x: { range: [chart.start, chart.start + times.length * chart.step] },
      y: { range: (_plot, _least, most) => [0, Math.max(4, most * 1.05)] },
    },
    axes: [
      {
        ...axis, size: 28, space: 64, grid: { show: false }, values: (_plot, ticks) => ticks.map((at) => tick.format(at * 1000)),
        incrs: (times.length * chart.step > 86_400 ? [24, 48, 168, 336, 720] : [1, 2, 3, 6, 12]).map((hours) => hours * 3600),
      },
      { ...axis, size: 52, grid: { stroke: () => colour("line"), width: 1 }, incrs: [1, 2, 5].flatMap((n) => [0, 1, 2, 3, 4, 5, 6, 7].map((e) => n * 10 ** e)).sort((a, b) => a - b) },
    ],
    series: [
      { label: "From", value: (_plot, at) => formatTime(new Date((at == null ? chart.start : at - chart.step / 2) * 1000)) },
      bars("Observations", "edge", chart.observations),
      bars("Reports", "chart", chart.reports),
      bars("Critical, claimed", "warn-fill", chart.claimed),
      bars("Critical, verified", "bad-fill", chart.verified),
    ],
    hooks: { draw: [(drawn) => drawReleases(drawn, chart.releases)] },
  }, [times, chart.reports.map((n, i) => n + chart.observations[i]), chart.reports, critical, chart.verified], box);

  listenForDrags(plot, chart);
  listenForKeys(plot, chart);
  const resizes = new ResizeObserver(() => plot.setSize(size()));
  resizes.observe(box);
  return () => {
    resizes.disconnect();
    plot.destroy();
  };
}

function show() {
  discard?.();
  box = document.getElementById("chart");
  discard = box && draw(JSON.parse(box.dataset.chart));
}

region.addEventListener("updated", show);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", show);
show();
