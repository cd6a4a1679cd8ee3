"use strict";
// The charts of one run.

function timerList(run) {
  return ["Time", ["frame", ...run.stages, "wall"].map((timer) => `${timer}_ms`)];
}

function gridList(run) {
  return ["Grid", run.grids, run.mainGrid];
}

function timePoint(x, record, timer) {
  return { x, y: record[timer], low: record[`${timer}_low`], high: record[`${timer}_high`], name: record.variant };
}

// All the names, in an order that agrees with each list.
function mergedOrder(lists) {
  const order = [];
  for (const list of lists) {
    let place = order.length;
    for (const name of [...list].reverse()) {
      if (order.includes(name)) place = order.indexOf(name);
      else order.splice(place, 0, name);
    }
  }
  return order;
}

// Towards white for a share above 0, and towards black for one below.
function shade(colour, share) {
  const channels = colour.match(/\w\w/g).map((digits) => parseInt(digits, 16));
  return `rgb(${channels.map((value) => value + share * (share > 0 ? 255 - value : value)).join(" ")})`;
}

const slowestOf = (passes) => passes.reduce((slowest, pass) => (pass.ms > slowest.ms ? pass : slowest), passes[0]);

// Outlines one bar in each row: that of the dataset which `names` has for the row.
function outlines(names) {
  return {
    id: "outlines",
    afterDatasetsDraw(drawn) {
      Object.assign(drawn.ctx, { strokeStyle: Chart.defaults.color, lineWidth: 2 });
      for (const { label, data } of drawn.getSortedVisibleDatasetMetas()) {
        data.forEach(({ x, y, base, height }, row) => names[row] === label && drawn.ctx.strokeRect(base, y - height / 2, x - base, height));
      }
    },
  };
}

function showPassTimes(run) {
  const parent = section("Time by pass", "The median frame of each variant, with its passes in the legend's order. The slowest is outlined.");
  controls(parent, [gridList(run)], (body, grid) => {
    const records = firstOf(body, run.timed.filter((record) => record.grid === grid), MOST_ROWS, "variants");
    const passes = records.map((record) => run.passesOf(record.case));
    const names = distinct(passes.flat().map((pass) => pass.stage)).flatMap((stage) =>
      mergedOrder(passes.map((list) => list.filter((pass) => pass.stage === stage).map((pass) => pass.pass))));
    const datasets = names.map((name, i) => ({
      label: name,
      data: passes.map((list) => list.find((pass) => pass.pass === name)?.ms ?? 0),
      // Steps of the golden ratio never come back to a shade.
      backgroundColor: shade(palette()[i % 6], 1.4 * ((3 / 7 + 0.382 * Math.floor(i / 6)) % 1) - 0.6),
      borderColor: themeColour("paper"),
      borderWidth: { right: 1 },
    }));
    const labels = records.map((record) => record.variant);
    const slowest = passes.map(slowestOf);
    const { height, y } = rowsOf(labels, 24, { stacked: true });
    chart(body, { title: "Time by pass", type: "bar", height, labels, datasets, scales: { x: axis("ms", { stacked: true }), y },
      describe: (ms, name) => `${name}: ${rounded(ms)} ms`, plugins: [outlines(slowest.map((pass) => pass?.pass))] });
    const shareOf = (row) => `${rounded((100 * slowest[row].ms) / passes[row].reduce((sum, pass) => sum + pass.ms, 0))}%`;
    table(body, "Slowest passes", {
      columns: ["variant", "slowest pass", "ms", "share"],
      rows: slowest.flatMap((pass, row) => (pass?.ms > 0 ? [[labels[row], pass.pass, rounded(pass.ms), shareOf(row)]] : [])),
    }, { hints: run.hints });
  });
}

function showScaling(run) {
  if (run.grids.length < 2) return;
  const parent = section("Scaling with the grid", "Bars are 95% intervals.");
  const variants = distinct(run.timed.map((record) => record.variant));
  const pages = variants.map((_, i) => `${i + 1} to ${Math.min(i + MOST_SERIES, variants.length)}`).filter((_, i) => i % MOST_SERIES === 0);
  controls(parent, [timerList(run), ["Variants", pages.length > 1 ? pages : [""]]], (body, timer, page) => {
    const first = MOST_SERIES * Math.max(0, pages.indexOf(page));
    const datasets = variants.slice(first, first + MOST_SERIES).map((variant, i) => {
      const records = run.timed.filter((record) => record.variant === variant && record[timer] > 0);
      const points = records.map((record) => timePoint(cellsOf(record.grid), record, timer));
      return { ...series(variant, i, points.sort((a, b) => a.x - b.x)), showLine: true };
    });
    const x = logAxis("cells", {
            suggestedMin: cellsOf(run.grids[0]),
      suggestedMax: cellsOf(run.grids.at(-1)),
afterBuildTicks: (scale) => (scale.ticks = run.grids.map((grid) => ({ value: cellsOf(grid) }))),
      ticks: { callback: (_, i) => run.grids[i].replace(/^(\d+)x\1x\1$/, "$1³") },
    });
    chart(body, { title: "Time against the size of the grid", height: 420, datasets, scales: { x, y: logAxis("ms") },
      describe: (point) => `${point.name}: ${rounded(point.y)} ms` });
  });
}

// The points that no other beats in both x and y, from the least x.
function frontOf(points) {
  const front = [];
  for (const point of [...points].sort((a, b) => a.x - b.x || a.y - b.y)) {
    if (point.y < (front.at(-1)?.y ?? Infinity)) front.push(point);
  }
  return front;
}

function drawFront(body, run, points, error) {
  const front = frontOf(points);
  const named = points.length > MOST_SERIES ? front.slice(0, MOST_SERIES) : points;
  const others = points.filter((point) => !named.includes(point));
  const plain = { borderColor: themeColour("faint"), backgroundColor: themeColour("faint"), borderDash: [], borderWidth: 1, pointStyle: "circle" };
  const datasets = [
    ...named.map((point, i) => ({ ...series(point.name, i, [point]), pointRadius: 6 })),
    ...(others.length > 0 ? [{ ...plain, label: counted(others.length, "other variant"), data: others, pointRadius: 2 }] : []),
    { ...plain, data: front.map(({ x, y, name }) => ({ x, y, name })), showLine: true, stepped: "before", pointRadius: 0, pointHitRadius: 0 },
  ];
  const isLook = error.startsWith("look");
  const x = isLook || front[0].x === 0 ? axis(isLook ? `${error}, in levels of 255` : error, { beginAtZero: true }) : logAxis(error);
  body.append(faint(`${error}: ${run.meanings[error]}`));
  chart(body, { title: `Time against ${error}`, height: 400, datasets, scales: { x, y: logAxis("ms") },
    describe: (point) => `${point.name}: ${rounded(point.y)} ms, ${error} ${rounded(point.x)}` });
  const verdicts = error === "look_error";
  table(body, "Front", {
    columns: ["on the front", "ms", error, ...(verdicts ? ["look"] : [])],
    rows: front.map(({ name, x: value, y, look }) => [name, rounded(y), rounded(value), ...(verdicts ? [look] : [])]),
  });
}

function showErrors(run) {
  const errors = run.errors.filter((error) => run.timed.some((record) => record[error] != null));
  if (errors.length === 0) return;
  const parent = section(errors[0] === "look_error" ? "Time against look" : "Time against error",
    "Lower left is better. The line is the front: no other variant is both faster and closer. One that fails its check, or is unchecked, is left out.");
  controls(parent, [gridList(run), timerList(run), ["Error", errors]], (body, grid, timer, error) => {
    const points = run.timed.filter((record) => record.grid === grid && record[error] != null && record[timer] > 0 && canBeRanked(record))
      .map((record) => ({ ...timePoint(record[error], record, timer), look: record.look }));
    if (points.length > 0) drawFront(body, run, points, error);
    else body.append(faint(`No case here has both ${timer} and ${error}.`));
  });
}

function showBandwidth(run) {
  const parent = section("Distance from the bandwidth limit",
    "Compulsory traffic over time, as a share of this run's buffer copy. Data that is cached or compressed can exceed " +
    "100%, and a pass that is far below may be bound by something else.");
  const fastest = run.fastestAt(run.mainGrid);
  controls(parent, [["Case", run.timed.map((record) => record.case), fastest?.case]], (body, name) => {
    const passes = run.passesOf(name);
    const labels = passes.map((pass) => `${pass.pass} (${rounded(pass.ms)} ms${pass.cached_or_compressed ? ", cached or compressed" : ""})`);
    const { height, y } = rowsOf(labels, 22);
    chart(body, { title: "Bandwidth by pass", type: "bar", height, labels, scales: { x: axis("% of copy bandwidth", { suggestedMax: 100 }), y },
      datasets: [series("", 0, passes.map((pass) => pass.percent_of_copy))], describe: (percent) => `${rounded(percent)}% of the copy` });
  });
}
