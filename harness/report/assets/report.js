"use strict";
// Puts the page together.

// The largest grid that is not just for a few of the variants.
function mainGridOf(records) {
  const grids = bySize(records.map((record) => record.grid));
  const counts = grids.map((grid) => records.filter((record) => record.grid === grid).length);
  return grids.findLast((_, i) => 2 * counts[i] > Math.max(...counts));
}

const canBeRanked = ({ check }) => check !== "fail" && check !== "unchecked";

function prepare(run, suites) {
  const timed = recordsOf(run.summary).filter((record) => record.frame_ms != null).map((record) => ({ grid: "", ...record }));
  const passes = new Map(timed.map((record) => [record.case, []]));
  recordsOf(run.passes).forEach((pass) => passes.get(pass.case).push(pass));
  const settingsOf = ({ variant, ...settings }) =>
    [variant, Object.entries(settings).filter(([, value]) => value).map((setting) => setting.join(" ")).join(", ")];
  return {
    ...run,
        timed,
    trend: run.trend && { ...run.trend, changes: withOutcomes(run.trend) },
    title: `${run.scenario} on ${run.device}${run.branch && ` (${run.branch})`}`,
    overview: suites[run.suite],
    hints: new Map(recordsOf(run.variants.table).map(settingsOf)),
    byCase: new Map(timed.map((record) => [record.case, record])),
    grids: bySize(timed.map((record) => record.grid)),
        mainGrid: mainGridOf(timed),
    passesOf: (name) => passes.get(name),
    fastestAt: (grid) => timed.filter((record) => record.grid === grid && canBeRanked(record)).sort((a, b) => a.frame_ms - b.frame_ms)[0],
  };
}

// An interval that reaches 1 makes it a tie, however large the ratio.
function describeSpeedup({ speedup, speedup_low: low, speedup_high: high }) {
  if (!(speedup > 1)) return ".";
  if (low == null) return `, ${rounded(speedup)}× the baseline's speed. One round cannot tell that from a tie.`;
  const figure = `${rounded(speedup)}× the baseline's speed (${rounded(low)} to ${rounded(high)})`;
  return low > 1 ? `, ${figure}.` : `. At ${figure}, that is a tie.`;
}

function describeFastest(best) {
  const known = (value, text) => (value == null ? "" : text);
    const time = withInterval([best.frame_ms, best.frame_ms_low, best.frame_ms_high]);
  return `${best.grid ? `At ${best.grid} the` : "The"} fastest variant is ${best.variant}: ${time.replace(/ |$/, " ms$&")} a frame` +
    describeSpeedup(best) +
    known(best.look, ` It looks ${best.look === "same" ? "the same as" : "different from"} the reference: ` +
      `${rounded(best.look_error)} levels of 255 away, where rounding alone gives ${rounded(best.look_floor)}.`);
}

function showFindings(run) {
  const parent = section("Findings", `Measured at ${run.time} by pyrobench ${run.version} (${run.commit})`);
  const best = run.fastestAt(run.mainGrid);
  parent.append(...run.lines.map(faint), ...run.wrong.map((line) => element("p", { className: "alert wrong" }, line)),
    ...run.warnings.map((line) => warning(`Warning: ${line}.`)),
    verdictLine("", best ? describeFastest(best) : "No case was timed and found right. The table of cases says why."));
  for (const finding of [...run.findings].reverse()) {
    parent.append(element("h3", {}, finding.title), faint(finding.explanation));
    table(parent, finding.title, finding.table, run);
  }
}

function showSuite({ overview, scenario }) {
  const parent = section(overview.title, `The other sections are about ${scenario}. The list at the top shows another scenario.`);
  parent.append(verdictLine("", overview.explanation));
  table(parent, "Table", overview.table);
}

// What several runs say together comes first, and then the latest of them by itself.
function showRun(run, runs) {
  for (const id of ["report", "contents"]) clear(document.getElementById(id));
  if (run.overview) showSuite(run);
  if (run.trend) showTrend(run);
  if (runs.some((other) => other.suite !== run.suite)) showDevices(run, runs);
  showFindings(run);
  if (run.timed.length > 0) [showPassTimes, showScaling, showErrors, showBandwidth].forEach((show) => show(run));
  table(section("Cases", `Times are in ms. A heading sorts its column.`), "Table", run.cases.table, run);
  if (run.checks.table.rows.length > 0) table(section("Checks", run.checks.explanation), "Table", run.checks.table, run);
  table(section("Variants", run.variants.explanation), "Table", run.variants.table, run);
  if (run.frames.places.length > 0) showFrames(run);
}

function showRuns(runs) {
  const about = document.getElementById("about");
  const show = (body, run) => {
    body.append(element("p", {}, run.description));
    showRun(run, runs);
  };
  if (runs.length === 1) return show(about, runs[0]);
  // Two GPU models can have one name.
  const titles = runs.map((run, i) => (run.title += runs.some((other, j) => j > i && other.title === run.title) ? ` (${i + 1})` : ""));
  const slowed = runs.filter((run) => run.trend?.changes.some((change) => change.outcome === "slower"));
  const first = slowed.at(-1) ?? runs.find((run) => run.overview && run.wrong.length > 0) ?? runs.findLast((run) => run.trend) ?? runs.at(-1);
  if (slowed.length > 1) about.append(warning(`Cases got slower in ${slowed.map((run) => run.title).join(", and in ")}.`));
  controls(about, [["Show", titles, first.title]], (body, title) => show(body, runs[titles.indexOf(title)]));
}

function main() {
  const { runs, suites, comparison, tuning, explanation } = JSON.parse(document.getElementById("data").textContent);
  const draw = () => {
    for (const id of ["about", "report", "contents"]) clear(document.getElementById(id));
    if (comparison) showComparison(comparison);
    else if (tuning) showTuning(tuning);
    else if (explanation) showExplanation(explanation);
    else showRuns(runs.map((run) => prepare(run, suites)));
  };
  const open = () => {
    draw();
    document.getElementById(choices.get("at") ?? location.hash.slice(1))?.scrollIntoView();
  };
  addEventListener("hashchange", open);
  // A chart is a picture, which has to be drawn again in other colours or at another width.
  for (const query of [NARROW, matchMedia("(prefers-color-scheme: dark)")]) query.addEventListener("change", () => keepingPlace(draw));
  open();
}

main();
