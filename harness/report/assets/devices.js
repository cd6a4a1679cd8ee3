"use strict";
// The latest runs of two devices, as ratios of their times.

function drawRatios(body, run, against, cases) {
  const timers = ["frame", ...run.stages];
  const isKnown = (figure) => figure[0] > 0;
  const shown = firstOf(body, cases, MOST_ROWS, "cases");
  const { height, y } = rowsOf(shown.map((each) => run.byCase.get(each.case).variant), 12 + 7 * timers.length);
  // Each timer has its own height within a row, so that intervals do not hide each other.
  const rows = { ...y, type: "linear", reverse: true, offset: false, min: -0.5, max: shown.length - 0.5,
    afterBuildTicks: (scale) => (scale.ticks = shown.map((_, value) => ({ value }))) };
  const datasets = timers.map((timer, i) => {
    const points = shown.map(({ ratios: { [timer]: figure } }, row) =>
      ({ x: figure[0], low: figure[1], high: figure[2], y: row + (0.7 * (i + 0.5)) / timers.length - 0.35, figure }));
    return { ...series(timer, i, points.filter((point) => isKnown(point.figure))), across: true };
  });
    const x = logAxis("ratio of the times", { suggestedMin: 1, suggestedMax: 1 });
  chart(body, { title: "Ratios of the times", height, datasets, scales: { x, y: rows }, plugins: [rules([{ x: 1, text: "equal" }])],
    describe: (point, timer) => `${timer}: ${withInterval(point.figure)}` });
  table(body, "Ratios", {
    columns: ["case", `${against.device}, ms`, `${run.device}, ms`, ...timers.map((timer) => `${timer} ratio`)],
    rows: cases.map((each) => [each.case, ...[against, run].map((side) => rounded(side.byCase.get(each.case).frame_ms)),
      ...timers.map((timer) => (isKnown(each.ratios[timer]) ? withInterval(each.ratios[timer]) : ""))]),
    }, { meanings: Object.fromEntries(timers.map((timer) => [`${timer} ratio`, run.meanings[timer]])) });
}

function drawPairOfRuns(body, run, against, { cases, omitted }) {
  if (cases.length === 0) {
    return body.append(verdictLine("inconclusive", "These runs share no case, so nothing can be compared."), ...omitted.map(warning));
  }
  const logs = cases.map((each) => Math.log(each.ratios.frame[0]));
  const [least, mean, most] = [Math.min(...logs), logs.reduce((a, b) => a + b) / logs.length, Math.max(...logs)].map((log) => rounded(Math.exp(log)));
  const spread = cases.length > 1 ? `: the geometric mean of ${cases.length} cases, which range from ${least} to ${most}` : "";
  body.append(verdictLine("", `A frame on ${run.device} takes ${mean} times as long as on ${against.device}${spread}.`),
    ...omitted.map((line) => faint(`Left out: ${line}`)));
  const gridOf = (each) => run.byCase.get(each.case).grid;
  const grids = bySize(cases.map(gridOf));
  controls(body, [["Grid", grids, grids.includes(run.mainGrid) ? run.mainGrid : grids.at(-1)]], (inner, grid) => drawRatios(inner, run, against, cases.filter((each) => gridOf(each) === grid)));
}

// `run` is set against one of the other `runs`.
function showDevices(run, runs) {
  const others = runs.filter((other) => other.suite !== run.suite);
  const parent = section(others.some((other) => other.device !== run.device) ? "Devices side by side" : "Runs side by side",
    `The times of ${run.title} over those of another run. The intervals are 95% ones, and need two rounds on each side.`);
  const pairWith = (other) => run.against[runs.indexOf(other)];
  const titles = others.map((other) => other.title);
  controls(parent, [["Against", titles, others.find((other) => pairWith(other).cases.length > 0)?.title]], (body, title) => {
    const against = others[titles.indexOf(title)];
    drawPairOfRuns(body, run, against, pairWith(against));
  });
}
