"use strict";
// Puts the page together.

function prepare(run) {
  const timed = recordsOf(run.summary).filter((record) => record.frame_ms != null).map((record) => ({ grid: "", ...record }));
  const passes = new Map(timed.map((record) => [record.case, []]));
  if (run.passes) recordsOf(run.passes).forEach((pass) => passes.get(pass.case).push(pass));
  return {
    ...run,
    timed,
    title: `${run.scenario} on ${run.device}`,
    byCase: new Map(timed.map((record) => [record.case, record])),
    grids: distinct(timed.map((record) => record.grid)).sort((a, b) => cellsOf(a) - cellsOf(b)),
    passesOf: (record) => passes.get(record.case),
    fastestAt: (grid) => timed.filter((record) => record.grid === grid && record.check !== "fail").sort((a, b) => a.frame_ms - b.frame_ms)[0],
  };
}

function showFindings(run) {
  const parent = section("Findings", run.title);
  const best = run.fastestAt(run.grids.at(-1));
  const known = (value, text) => (value == null ? "" : text);
  parent.append(...run.wrong.map((line) => element("p", { className: "alert wrong" }, line)),
    ...run.warnings.map((line) => element("p", { className: "alert" }, `Warning: ${line}.`)));
  parent.append(element("p", {}, best
    ? `${best.grid ? `At ${best.grid} the` : "The"} fastest variant is ${best.variant}: ${withInterval(best, "frame_ms")} ms a frame` +
      known(best.speedup, `, ${rounded(best.speedup)}× the baseline's speed`) +
      "." +
      known(best.look, ` It looks ${best.look === "same" ? "the same as" : "different from"} the reference: ` +
        `${rounded(best.look_error)} levels of 255 away, where rounding alone gives ${rounded(best.look_floor)}.`)
    : "No case was timed and right. The table of cases says why."));
  for (const { title, explanation, table } of [...run.findings].reverse()) {
    parent.append(element("h3", {}, title), faint(explanation), sortableTable(table));
  }
}

function show(run, runs, latest) {
  Object.values(Chart.instances).forEach((each) => each.destroy());
  for (const id of ["report", "contents"]) document.getElementById(id).replaceChildren();
  showFindings(run);
  const histories = latest.map(({ title }) => runs.filter((each) => each.title === title && each.timed.length > 0));
  const trends = histories.filter((nights) => nights.length > 1);
  const devices = latest.filter((each) => each.scenario === run.scenario && each.timed.length > 0);
  if (devices.length > 1) showDevices(devices);
  if (trends.length > 0) showTrend(trends);
  if (run.timed.length > 0) [showPassTimes, showScaling, showErrors, showBandwidth].forEach((draw) => draw(run));
  section("Cases", `Times are in ms. ${run.cases.explanation} Click a heading to sort.`).append(sortableTable(run.cases.table));
  if (run.frames.places.length > 0) showFrames(run);
}

function main() {
  const runs = JSON.parse(document.getElementById("runs").textContent).map(prepare);
  const latest = runs.filter((run) => run.cases);
  const describe = (body, run) => {
    body.append(element("p", {}, run.description), ...run.lines.map(faint), faint(`${run.time}, pyrobench ${run.version} (${run.commit})`));
    show(run, runs, latest);
  };
  const about = document.getElementById("about");
  const titles = latest.map((run) => run.title);
  if (latest.length === 1) describe(about, latest[0]);
  else controls(about, [["Details of", titles, titles.at(-1)]], (body, title) => describe(body, latest[titles.indexOf(title)]));
}

main();
