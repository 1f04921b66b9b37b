// Draws a trend as a line inside a band.

import { fill, percent } from "./dom.js";

// The drawing is about as wide as a phone, so that its labels are legible there.
const width = 340;
const height = 230;
const margin = { left: 44, right: 16, top: 22, bottom: 40 };

function shape(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// ticks returns round numbers, at least leastStep apart, that reach from low to high.
function ticks(low, high, leastStep = 0) {
  const rough = Math.max((high - low) / 5, leastStep) || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  const last = Math.max(first + 1, Math.ceil(high / step));
  return Array.from({ length: last - first + 1 }, (_, i) => Number(((first + i) * step).toPrecision(12)));
}

// scale returns the function that places a value, given where the first tick and the last one go.
function scale(values, start, end) {
  return (value) => start + ((end - start) * (value - values[0])) / (values.at(-1) - values[0]);
}

// chart draws a probability on the whole of its scale, so that a small change looks small.
export function chart(trend, description, yLabel, isProbability) {
  const latest = trend.at(-1);
  const xTicks = ticks(0, latest.after, 1);
  const lowest = Math.min(...trend.map((point) => point.low));
  const highest = Math.max(...trend.map((point) => point.high));
  const yTicks = isProbability ? ticks(0, 1) : ticks(lowest, highest);
  const right = width - margin.right;
  const bottom = height - margin.bottom;
  const x = scale(xTicks, margin.left, right);
  const y = scale(yTicks, bottom, margin.top);
  const points = (key) => trend.map((point) => `${x(point.after)},${y(point[key])}`);
  const label = (text, left, top, anchor) => shape("text", { x: left, y: top, "text-anchor": anchor }, String(text));
  return shape(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description },
    ...yTicks.map((tick) => shape("line", { class: "grid", x1: margin.left, x2: right, y1: y(tick), y2: y(tick) })),
    ...yTicks.map((tick) => label(isProbability ? percent(tick) : tick, margin.left - 6, y(tick) + 4, "end")),
    ...xTicks.map((tick) => label(tick, x(tick), bottom + 16, "middle")),
    label(yLabel, 0, 10, "start"),
    label("Interactions so far", (margin.left + right) / 2, height - 5, "middle"),
    shape("polygon", { class: "band", points: [...points("high"), ...points("low").reverse()].join(" ") }),
    shape("polyline", { class: "line", points: points("prediction").join(" ") }),
    shape("circle", { class: "latest", cx: x(latest.after), cy: y(latest.prediction), r: 4 }),
  );
}
