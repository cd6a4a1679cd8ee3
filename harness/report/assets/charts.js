"use strict";
// The charts of one run.

const MOST_SERIES = 40;

function timerList(run) {
  return ["Time", ["frame", ...run.stages, "wall"].map((timer) => `${timer}_ms`)];
}

function gridList(run) {
  return ["Grid", run.grids, run.grids.at(-1)];
}

// The variants that a chart has room for, in the scenario's order.
function shownVariants(parent, records) {
  const variants = distinct(records.map((record) => record.variant));
  if (variants.length > MOST_SERIES) {
    parent.append(faint(`The first ${MOST_SERIES} of ${variants.length} variants.`));
  }
  return variants.slice(0, MOST_SERIES);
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

function showPassTimes(run) {
  const parent = section("Time by pass", "The median frame of each variant, pass by pass.");
  controls(parent, [gridList(run)], (body, grid) => {
    const atGrid = run.timed.filter((record) => record.grid === grid);
    const labels = shownVariants(body, atGrid);
    const passes = atGrid.slice(0, labels.length).map((record) => run.passesOf(record));
    // A hue a stage, and a shade a pass.
    const hues = [212, 18, 275, 140, 48, 330];
    const datasets = distinct(passes.flat().map((pass) => pass.stage)).flatMap((stage, s) =>
      mergedOrder(passes.map((list) => list.filter((pass) => pass.stage === stage).map((pass) => pass.pass))).map((name, i) => ({
        label: name,
        data: passes.map((list) => list.find((pass) => pass.pass === name)?.ms ?? 0),
        backgroundColor: `hsl(${hues[s % hues.length] + ((i * 13) % 30) - 10} 65% ${[42, 68, 54, 78, 32][i % 5]}%)`,
      })));
    const scales = { x: axis("ms", { stacked: true }), y: { stacked: true, ticks: { autoSkip: false } } };
    const plugins = { legend: { position: "bottom", labels: { boxWidth: 12 } } };
    chart(body, 130 + 24 * labels.length, { type: "bar", data: { labels, datasets }, options: { indexAxis: "y", scales, plugins } });
  });
}

function showScaling(run) {
  if (run.grids[0] === "") return;
  const parent = section("Scaling with the grid", "Both axes are logarithmic. Bars are 95% intervals.");
  controls(parent, [timerList(run)], (body, timer) => {
    const datasets = shownVariants(body, run.timed).map((variant, i) => {
      const records = run.timed.filter((record) => record.variant === variant);
      const points = records.map((record) => timePoint(cellsOf(record.grid), record, timer));
      return { ...series(variant, i, points.sort((a, b) => a.x - b.x)), showLine: true };
    });
    const x = axis("grid", {
      type: "logarithmic",
      afterBuildTicks: (scale) => (scale.ticks = run.grids.map((grid) => ({ value: cellsOf(grid) }))),
      ticks: { callback: (_, i) => run.grids[i] },
    });
    const plugins = { legend: { position: "right", labels: { boxWidth: 12 } } };
    chart(body, 460, { type: "scatter", data: { datasets }, options: { scales: { x, y: logAxis("ms") }, plugins }, plugins: [intervalBars] });
  });
}

function showErrors(run) {
  const parent = section("Time against error", "Lower left is better. A variant without any error, or that fails its check, is not shown.");
  const errors = run.errors.filter((error) => run.timed.some((record) => record[error] != null));
  controls(parent, [gridList(run), timerList(run), ["Error", errors]], (body, grid, timer, error) => {
    const records = run.timed.filter((record) => record.grid === grid && record[error] > 0 && record.check !== "fail");
    const shapes = { vcycle: "circle", sor: "triangle", rbgs: "rect", jacobi: "rectRot", mgpcg: "star" };
    const datasets = shownVariants(body, records).map((variant, i) => ({
      ...series(variant, i, [timePoint(records[i][error], records[i], timer)]),
      pointRadius: 6,
      pointStyle: shapes[records[i].solver],
    }));
    const label = ({ dataset, raw }) => `${dataset.label}: ${rounded(raw.y)} ms, error ${rounded(raw.x)}`;
    const plugins = { legend: { position: "right", labels: { usePointStyle: true } }, tooltip: { callbacks: { label } } };
    const scales = { x: logAxis(error), y: logAxis("ms") };
    chart(body, 420, { type: "scatter", data: { datasets }, options: { scales, plugins }, plugins: [intervalBars] });
  });
}

function showBandwidth(run) {
  const parent = section("Distance from the bandwidth limit",
    "Compulsory traffic over time, as a share of this run's buffer copy. Data that is cached or compressed can exceed " +
    "100%; the marches and the coarse levels are bound by something else.");
  const fastest = run.fastestAt(run.grids.at(-1));
  controls(parent, [["Case", run.timed.map((record) => record.case), fastest?.case]], (body, name) => {
    const passes = run.passesOf({ case: name });
    const labels = passes.map((pass) => `${pass.pass} (${rounded(pass.ms)} ms${pass.cached_or_compressed ? ", cached or compressed" : ""})`);
    const datasets = [series("% of copy", 0, passes.map((pass) => pass.percent_of_copy))];
    const scales = { x: axis("% of copy bandwidth", { suggestedMax: 100 }), y: { ticks: { autoSkip: false } } };
    chart(body, 70 + 22 * labels.length, { type: "bar", data: { labels, datasets },
      options: { indexAxis: "y", scales, plugins: { legend: { display: false } } } });
  });
}
