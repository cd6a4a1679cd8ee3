"use strict";
// Building blocks of the page. Text only ever enters as text nodes, so a name cannot become markup.

// Properties with a hyphen, and `role`, are attributes.
function element(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "role") node.setAttribute(name, value);
    else node[name] = value;
  }
  node.append(...children);
  return node;
}

const faint = (text) => element("p", { className: "faint" }, text);
const warning = (text) => element("p", { className: "alert" }, text);
const verdictLine = (kind, text) => element("p", { className: `verdict ${kind}` }, text);
const distinct = (values) => [...new Set(values)];
const cellsOf = (grid) => grid.split("x").reduce((product, side) => product * side, 1);
const bySize = (grids) => distinct(grids).sort((a, b) => cellsOf(a) - cellsOf(b));
const rounded = (value) => (value == null ? "" : String(Number(value.toPrecision(3))));
const signed = (value, digits = 1) => `${value < 0 ? "" : "+"}${value.toFixed(digits)}`;
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const slug = (text) => text.toLowerCase().replace(/\W+/g, "-");
const some = (names, most = 3) => names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");

// As the console has it, unless the interval is so wide that it is lopsided.
function withInterval([value, low, high]) {
  if (low == null) return rounded(value);
  const percent = (50 * (high - low)) / value;
  if (percent > 10) return `${rounded(value)} (${rounded(low)} to ${rounded(high)})`;
  return `${value < 100 ? value.toPrecision(3) : rounded(value)} ±${percent < 0.1 ? "<0.1" : percent.toFixed(1)}%`;
}

// Every choice of the reader lives in the address, so that a reload, Back and a shared link agree.
const choices = {
  all: () => new URLSearchParams(location.hash.slice(1)),
  get: (key) => choices.all().get(key),
  // A link opens at the section of the last choice. Back undoes one choice, or all the strokes of one that is `gradual`.
  set(key, value, gradual = false) {
    const all = choices.all();
    if (value === "") all.delete(key);
    else all.set(key, value);
    if (key !== "at") all.set("at", key.split(".")[0]);
    if (`#${all}` !== location.hash) history[gradual && history.state === key ? "replaceState" : "pushState"](key, "", `#${all}`);
  },
  keyIn: (parent, name) => `${parent.closest("[id]").id}.${slug(name)}`,
};

function section(title, explanation) {
  const id = slug(title);
  const node = element("section", { id, tabIndex: -1 }, element("h2", {}, title), faint(explanation));
  const link = element("a", { href: `#${id}` }, title);
  // Following the link itself would drop the other choices from the address.
  link.onclick = (event) => {
    event.preventDefault();
    choices.set("at", id);
    node.focus({ preventScroll: true });
    node.scrollIntoView();
  };
  document.getElementById("report").append(node);
  document.getElementById("contents").append(link);
  return node;
}

function clear(node) {
  node.querySelectorAll(".chart canvas").forEach((canvas) => Chart.getChart(canvas).destroy());
  node.replaceChildren();
}

// Drop-down lists, each given as [label, options, initial option]. `draw` gets their values.
function controls(parent, lists, draw) {
  const body = element("div");
  const selects = lists.map(([name, options, initial]) => {
    const key = choices.keyIn(parent, name);
    // On Back, a browser would otherwise restore the list without the data under it.
    const select = element("select", { name, autocomplete: "off" }, ...options.map((text) => new Option(text, text)));
    const chosen = options.map(String).indexOf(choices.get(key));
    select.selectedIndex = chosen >= 0 ? chosen : Math.max(0, options.indexOf(initial));
    select.onchange = () => {
      choices.set(key, select.value);
      keepingPlace(redraw);
    };
    return select;
  });
  const redraw = () => {
    clear(body);
    draw(body, ...selects.map((select, i) => lists[i][1][select.selectedIndex]));
  };
  const labels = selects.map((select) => element("label", { hidden: select.length < 2 && select.value === "" }, select.name, select));
  parent.append(element("div", { className: "controls" }, ...labels), body);
  redraw();
}

// The page would jump while a part of it is empty.
function keepingPlace(redraw) {
  document.body.style.minHeight = `${scrollY + innerHeight}px`;
  const top = scrollY;
  redraw();
  scrollTo(0, top);
}
