"use strict";
// What the charts share: styles, axes, intervals and a legend that a keyboard can use.

const MOST_SERIES = 14;
const MOST_ROWS = 40;
const NARROW = matchMedia("(max-width: 700px)");

const themeColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

// Okabe and Ito's colours, which colour-blind readers can tell apart.
const palette = () => ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", themeColour("ink")];

// The second seven are hollow and dashed, and have other shapes than the first of their colour.
function series(label, index, data) {
  const colours = palette();
  const colour = colours[index % colours.length];
  const hollow = index % MOST_SERIES >= colours.length;
  return {
    label,
    data,
    borderColor: colour,
    backgroundColor: hollow ? themeColour("paper") : colour,
    borderDash: hollow ? [6, 4] : [],
    borderWidth: 2,
    pointRadius: 4,
    pointStyle: ["circle", "triangle", "rect", "rectRot"][index % 4],
  };
}

function firstOf(parent, items, most, noun) {
  if (items.length > most) parent.append(faint(`The chart has the first ${most} of ${items.length} ${noun}.`));
  return items.slice(0, most);
}

function swatch(dataset) {
  const canvas = element("canvas", { width: 64, height: 32 });
  const context = canvas.getContext("2d");
  context.scale(2, 2);
  Object.assign(context, { strokeStyle: dataset.borderColor, fillStyle: dataset.backgroundColor, lineWidth: 2 });
  if (dataset.showLine) {
    context.setLineDash(dataset.borderDash);
    context.stroke(new Path2D("M0 8H32"));
    context.setLineDash([]);
  }
  Chart.helpers.drawPoint(context, { pointStyle: dataset.pointStyle ?? "rect", radius: dataset.pointStyle ? 5 : 9, borderWidth: 2 }, 16, 8);
  return canvas;
}

function legend(parent, datasets, onToggle) {
  const key = choices.keyIn(parent, "hide");
  const hidden = new Set(choices.get(key)?.split("\n"));
  const buttons = datasets.filter((dataset) => dataset.label).map((dataset) => {
    dataset.hidden = datasets.length > 1 && hidden.has(dataset.label);
    const button = element("button", { type: "button", "aria-pressed": !dataset.hidden }, swatch(dataset), dataset.label);
    button.onclick = () => {
      dataset.hidden = !dataset.hidden;
      button.setAttribute("aria-pressed", !dataset.hidden);
      hidden[dataset.hidden ? "add" : "delete"](dataset.label);
      choices.set(key, [...hidden].join("\n"));
      onToggle();
    };
    return button;
  });
  return element("div", { className: "legend" }, ...buttons);
}

// `describe` gives the tooltip of a point.
function chart(parent, { title, height, type = "scatter", labels, datasets, scales, describe, plugins = [] }) {
  const canvas = element("canvas", { role: "img", "aria-label": title });
  const frame = element("div", { className: "chart" }, canvas);
  frame.style.height = `${height}px`;
  parent.append(frame, legend(parent, datasets, () => Chart.getChart(canvas).update()));
  Chart.defaults.color = themeColour("ink");
  Chart.defaults.borderColor = "#8883";
  const tooltip = describe ? { callbacks: { label: ({ dataset, raw }) => describe(raw, dataset.label) } } : {};
  const options = { animation: false, maintainAspectRatio: false, indexAxis: type === "bar" ? "y" : "x", scales,
    plugins: { legend: { display: false }, tooltip } };
  new Chart(canvas, { type, data: { labels, datasets }, options, plugins: [intervalBars, ...plugins] });
}

function axis(text, more) {
  return { title: { display: true, text }, ...more };
}

// Ticks are 1, 2 and 5 times the powers of ten, or even if the range is short.
function logAxis(text, more) {
  const afterBuildTicks = (scale) => {
    const ticksAt = (digits) => Array.from({ length: 41 }, (_, i) => digits.map((digit) => Number(`${digit}e${i - 20}`))).flat()
      .filter((value) => value >= scale.min && value <= scale.max);
        const unit = 10 ** Math.floor(Math.log10((scale.max - scale.min) / 3));
    const step = unit * [5, 2, 1].find((digit) => 3 * digit * unit <= scale.max - scale.min || digit === 1);
    const even = Array.from({ length: Math.floor(scale.max / step) - Math.ceil(scale.min / step) + 1 }, (_, i) => step * (Math.ceil(scale.min / step) + i));
    const choice = [[1], [1, 2, 5], [1, 1.5, 2, 3, 5, 7]].map(ticksAt).find((ticks) => ticks.length >= 4) ?? even;
scale.ticks = choice.map((value) => ({ value }));
  };
    const afterDataLimits = (scale) => Object.assign(scale, { min: scale.min / 1.15, max: scale.max * 1.15 });
  return axis(`${text}, log scale`, { type: "logarithmic", bounds: "data", afterDataLimits, afterBuildTicks, ticks: { callback: rounded, maxRotation: 0 }, ...more });
}

// An axis with a row for each name, and the height of its chart. Chart.js would cut long names off.
function rowsOf(names, leastRowHeight, more) {
  const width = NARROW.matches ? 20 : 44;
  const lines = names.map((name) => name.match(new RegExp(`.{1,${width}}$|.{${width / 2},${width - 1}}[-_/, ]|.{1,${width}}`, "gsu")) ?? [""]);
  const rowHeight = Math.max(leastRowHeight, 6 + 15 * Math.max(...lines.map((each) => each.length)));
  return {
    height: 70 + rowHeight * names.length,
    y: { type: "category", labels: names, offset: true, ticks: { autoSkip: false, callback: (index) => lines[index] }, ...more },
  };
}

// Draws the `low` to `high` of each point that has them, upright unless its dataset says `across`.
const intervalBars = {
  id: "intervalBars",
  beforeDatasetsDraw(drawn) {
    const { ctx, scales, chartArea } = drawn;
    Chart.helpers.clipArea(ctx, chartArea);
    for (const { index, data: marks } of drawn.getSortedVisibleDatasetMetas()) {
      const { data, across, borderColor } = drawn.data.datasets[index];
      ctx.fillStyle = borderColor;
      data.forEach((point, i) => {
        if (point?.low == null) return;
        const [low, high] = [point.low, point.high].map((value) => scales[across ? "x" : "y"].getPixelForValue(value));
        if (across) ctx.fillRect(low, marks[i].y - 0.5, high - low, 1);
        else ctx.fillRect(marks[i].x - 0.5, high, 1, low - high);
      });
    }
    Chart.helpers.unclipArea(ctx);
  },
};

// Dashed upright lines, each an {x, text}.
function rules(marks) {
  return {
    id: "rules",
    beforeDatasetsDraw({ ctx, scales, chartArea }) {
      ctx.save();
      ctx.strokeStyle = ctx.fillStyle = Chart.defaults.color;
      ctx.setLineDash([4, 4]);
      marks.forEach(({ x, text }, i) => {
        const left = scales.x.getPixelForValue(x);
        const fits = left + 5 + ctx.measureText(text).width < chartArea.right;
        ctx.stroke(new Path2D(`M${left} ${chartArea.top}V${chartArea.bottom}`));
        ctx.textAlign = fits ? "left" : "right";
        ctx.fillText(text, left + (fits ? 5 : -5), chartArea.top + 12 + 15 * (i % 4));
      });
      ctx.restore();
    },
  };
}
