"use strict";
// Building blocks of the page. Text only ever enters as text nodes, so a name cannot become markup.

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const faint = (text) => element("p", { className: "faint" }, text);
const distinct = (values) => [...new Set(values)];
const cellsOf = (grid) => grid.split("x").reduce((product, side) => product * side, 1);
const rounded = (value) => (value == null ? "" : String(Number(value.toPrecision(3))));
const colour = (index) => `hsl(${(index * 137.5 + 20) % 360} 62% ${[52, 40, 64][index % 3]}%)`;

function recordsOf({ columns, rows }) {
  return rows.map((row) => Object.fromEntries(columns.map((column, i) => [column, row[i]])));
}

function section(title, explanation) {
  const id = title.toLowerCase().replaceAll(" ", "-");
  const node = element("section", { id }, element("h2", {}, title), faint(explanation));
  document.getElementById("report").append(node);
  document.getElementById("contents").append(element("a", { href: `#${id}` }, title));
  return node;
}

// Drop-down lists, each given as [label, options, initial option]. `draw` gets their values.
function controls(parent, lists, draw) {
  const selects = lists.map(([name, options, initial]) => {
    const select = element("select", { name }, ...options.map((text) => new Option(text)));
    select.selectedIndex = Math.max(0, options.indexOf(initial));
    return select;
  });
  const labels = selects.map((select) => element("label", { hidden: select.value === "" }, select.name, select));
  const body = element("div");
  parent.append(element("div", { className: "controls" }, ...labels), body);
  const redraw = () => {
    body.querySelectorAll("canvas").forEach((canvas) => Chart.getChart(canvas)?.destroy());
    body.replaceChildren();
    draw(body, ...selects.map((select, i) => lists[i][1][select.selectedIndex]));
  };
  selects.forEach((select) => select.addEventListener("change", redraw));
  redraw();
}

function sortableTable({ columns, rows }) {
  const textOf = (cell) => String(cell ?? "");
  const numeric = columns.map((_, i) => rows.every((row) => /^[\d.e+x%± -]*(same|different)?$/.test(textOf(row[i]))));
  const cellOf = (cell, i) => {
    const verdict = columns[i] === "verdict" ? textOf(cell).split(/\W/)[0] : "";
    return element("td", { className: numeric[i] ? "number" : verdict }, textOf(cell));
  };
  const isWrong = (row) => textOf(row[columns.indexOf("note")]).startsWith("WRONG");
  const lines = rows.map((row) => ({ row, node: element("tr", { className: isWrong(row) ? "wrong" : "" }, ...row.map(cellOf)) }));
  const body = element("tbody", {}, ...lines.map((line) => line.node));

  const headings = columns.map((name, i) => {
    const heading = element("th", { className: numeric[i] ? "number" : "", tabIndex: 0 }, name);
    const compare = (a, b) => (numeric[i] ? parseFloat(a) - parseFloat(b) : a.localeCompare(b));
    heading.onclick = () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      lines.sort((first, second) => {
        const [a, b] = [textOf(first.row[i]), textOf(second.row[i])];
        return a === "" || b === "" ? (a === "") - (b === "") : sign * compare(a, b);
      });
      body.append(...lines.map((line) => line.node));
    };
    heading.onkeydown = (event) => event.key === "Enter" && heading.click();
    return heading;
  });
  const head = element("thead", {}, element("tr", {}, ...headings));
  return element("div", { className: "scroll" }, element("table", {}, head, body));
}

function chart(parent, height, config) {
  const canvas = element("canvas");
  const frame = element("div", { className: "chart" }, canvas);
  frame.style.height = `${height}px`;
  parent.append(frame);
  Chart.defaults.color = getComputedStyle(document.body).color;
  Chart.defaults.borderColor = "#8883";
  config.options = { animation: false, maintainAspectRatio: false, ...config.options };
  const legend = config.options.plugins?.legend;
  // A second column would be cut off.
  if (legend?.position === "right" && config.data.datasets.length > 14) {
    legend.position = "bottom";
    frame.style.height = `${height + 5 * config.data.datasets.length}px`;
  }
  new Chart(canvas, config);
}

function withInterval(record, timer) {
  if (!record?.[`${timer}_low`]) return rounded(record?.[timer]);
  const margin = (record[`${timer}_high`] - record[`${timer}_low`]) / 2;
  return `${rounded(record[timer])} ±${Number(margin.toPrecision(2))}`;
}

function axis(text, more) {
  return { title: { display: true, text }, ...more };
}

function logAxis(text) {
  const isRound = (value) => /^[125]e/.test(value.toExponential(3).replace(".000", ""));
  const callback = (value) => (isRound(value) ? rounded(value) : null);
  return axis(text, { type: "logarithmic", ticks: { callback, maxRotation: 0 } });
}

// Draws the `low` to `high` of each point that has them.
const intervalBars = {
  id: "intervalBars",
  afterDatasetsDraw({ ctx, data, scales, chartArea }) {
    const clamp = (y) => Math.min(Math.max(y, chartArea.top), chartArea.bottom);
    data.datasets.forEach((dataset, index) => {
      if (!scales.x.chart.isDatasetVisible(index)) return;
      ctx.fillStyle = dataset.borderColor;
      for (const { x, low, high } of dataset.data.filter((point) => point.low)) {
        const [top, bottom] = [high, low].map((y) => clamp(scales.y.getPixelForValue(y)));
        ctx.fillRect(scales.x.getPixelForValue(x) - 0.5, top, 1, bottom - top);
      }
    });
  },
};

function series(label, index, data) {
  return { label, data, borderColor: colour(index), backgroundColor: colour(index), borderWidth: 2 };
}

function timePoint(x, record, timer) {
  return { x, y: record[timer], low: record[`${timer}_low`], high: record[`${timer}_high`] };
}
