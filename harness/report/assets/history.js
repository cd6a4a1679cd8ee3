"use strict";
// Several runs: devices side by side, and one device over time.

function showDevices(runs) {
  const parent = section("Devices side by side", "The latest run of each device, in ms.");
  const names = distinct(runs.flatMap((run) => run.timed.map((record) => record.case)));
  const grids = distinct(runs.flatMap((run) => run.grids)).sort((a, b) => cellsOf(a) - cellsOf(b));
  const shared = grids.findLast((grid) => runs.every((run) => run.grids.includes(grid)));
  controls(parent, [["Grid", grids, shared ?? grids.at(-1)], timerList(runs[0])], (body, grid, timer) => {
    const cases = names.filter((name) => runs.some((run) => run.byCase.get(name)?.grid === grid));
    const labels = cases.slice(0, MOST_SERIES);
    if (labels.length < cases.length) body.append(faint(`The chart has the first ${MOST_SERIES} of ${cases.length} cases.`));
    const datasets = runs.map((run, i) => series(run.device, i, labels.map((name) => run.byCase.get(name)?.[timer])));
    chart(body, 100 + 14 * labels.length * (runs.length + 1), { type: "bar", data: { labels, datasets },
      options: { indexAxis: "y", scales: { x: logAxis("ms"), y: { ticks: { autoSkip: false } } } } });
    body.append(sortableTable({
      columns: ["case", ...runs.map((run) => run.device)],
      rows: cases.map((name) => [name, ...runs.map((run) => withInterval(run.byCase.get(name), timer))]),
    }));
  });
}

// A dashed line before each run whose driver is new.
function driverMarks(changes) {
  return {
    id: "driverMarks",
    afterDraw({ ctx, scales, chartArea }) {
      ctx.save();
      ctx.strokeStyle = ctx.fillStyle = Chart.defaults.color;
      ctx.setLineDash([4, 4]);
      for (const { index } of changes) {
        const x = scales.x.getPixelForValue(index - 0.5);
        ctx.strokeRect(x, chartArea.top, 0, chartArea.height);
        ctx.fillText("new driver", x + 5, chartArea.top + 12);
      }
      ctx.restore();
    },
  };
}

function drawTrend(body, nights, grid, timer) {
  const records = nights.flatMap((run) => run.timed.filter((record) => record.grid === grid));
  const datasets = shownVariants(body, records).map((variant, i) => {
    const { case: name } = records.find((record) => record.variant === variant);
    const points = nights.map((run, x) => timePoint(x, run.byCase.get(name) ?? {}, timer));
    const first = points.find((point) => point.y)?.y;
    const relative = (value) => value && (100 * value) / first;
    const data = points.map(({ x, y, low, high }) => ({ x, y: relative(y), low: relative(low), high: relative(high), ms: y }));
    return { ...series(variant, i, data), showLine: true };
  });
  const changes = nights.map((run, index) => ({ run, index })).filter(({ run, index }) => index > 0 && run.driver !== nights[index - 1].driver);
  const oneADay = distinct(nights.map((run) => run.time.slice(0, 10))).length === nights.length;
  const x = { min: -0.5, max: nights.length - 0.5, afterBuildTicks: (scale) => (scale.ticks = nights.map((_, value) => ({ value }))),
    ticks: { callback: (index) => nights[index].time.slice(0, oneADay ? 10 : 16).replace("T", " ") } };
  const label = ({ dataset, raw }) => `${dataset.label}: ${rounded(raw.ms)} ms at ${nights[raw.x].labels || nights[raw.x].commit}`;
  const plugins = { legend: { position: "right", labels: { boxWidth: 12 } }, tooltip: { callbacks: { label } } };
  chart(body, 400, { type: "scatter", data: { datasets }, plugins: [intervalBars, driverMarks(changes)],
    options: { scales: { x, y: axis("% of the first run's time") }, plugins } });
  body.append(...changes.map(({ run }) => faint(`${run.time.slice(0, 10)}: the driver changed to ${run.driver}`)));
}

function showTrend(histories) {
  const parent = section("Trend by night", "Bars are 95% intervals. A dashed line marks a new driver.");
  const titles = histories.map((nights) => nights[0].title);
  controls(parent, [["Runs of", titles]], (outer, title) => {
    const nights = histories[titles.indexOf(title)];
    controls(outer, [gridList(nights.at(-1)), timerList(nights.at(-1))], (body, grid, timer) => drawTrend(body, nights, grid, timer));
  });
}
