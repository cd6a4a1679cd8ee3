"use strict";
// One device over time: what changed, when, by how much and why.

const CHANGED = "those that changed";
const OUTCOMES = { slower: "got slower", faster: "got faster", redefined: "moved with a new scene or new settings", undone: "moved and came back",
  bimodal: "switched between two times", outlier: "had an odd night" };
const isLasting = ({ verdict }) => verdict === "slower" || verdict === "faster";

function dateOf({ nights }, index) {
  const day = (night) => night.time.slice(0, 10);
  const isOnlyRun = nights.filter((night) => day(night) === day(nights[index])).length === 1;
  return isOnlyRun ? day(nights[index]) : nights[index].time.slice(0, 19).replace("T", " ");
}

const commitOf = ({ nights }, index) => nights[index].commit.replace(/^([0-9a-f]{12})[0-9a-f]{28,}$/, "$1");

// The first and the last run that may have brought a change, in the words of `name`.
function spanOf(trend, { since, until }, name) {
  return distinct([since + 1, until].map((night) => name(trend, night))).filter(Boolean).join(" to ");
}

function describeChange(trend, change) {
  if (change.verdict === "bimodal") return `two times, ${change.percent.toFixed(1)}% apart, from ${spanOf(trend, change, dateOf)}`;
  const isOneNight = change.since + 1 === change.until;
  const commits = spanOf(trend, change, commitOf);
  return `${signed(change.percent)}% ${isOneNight ? "on" : change.creep ? "in a creep from" : "in one of the runs from"} ` +
    spanOf(trend, change, dateOf) + (commits ? `, ${isOneNight ? "at commit" : "within the commits"} ${commits}` : "") +
    (change.pass ? `, and most in ${change.pass}` : "") + ({ undone: ". It has come back since", outlier: ". It lasted only that night" }[change.outcome] ?? "");
}

// What all the changes of a case add up to, as each one's `total` and `outcome`. They are sorted by it, and then by size.
function withOutcomes({ changes, threshold }) {
  const net = new Map();
  for (const change of changes.filter(isLasting)) {
    net.set(change.case, (net.get(change.case) ?? 1) * (1 + change.percent / 100));
  }
  const outcomeOf = (percent) => (percent > threshold ? "slower" : percent < -threshold ? "faster" : "undone");
  const rank = (change) => 2 * Object.keys(OUTCOMES).indexOf(change.outcome) + (change.verdict !== change.outcome);
  return changes.map((change) => ({ ...change, total: isLasting(change) ? 100 * (net.get(change.case) - 1) : change.percent }))
    .map((change) => ({ ...change, outcome: isLasting(change) ? outcomeOf(change.total) : change.verdict }))
    .sort((a, b) => rank(a) - rank(b) || Math.abs(b.total) - Math.abs(a.total) || Math.abs(b.percent) - Math.abs(a.percent));
}

function trendVerdict({ cases, changes, nights, threshold }) {
  const judged = cases.filter((each) => each.judged).length;
  if (judged === 0) {
    return verdictLine("inconclusive", `No change can be judged in these ${nights.length} runs. That takes a case that was timed in two runs of several rounds, or in four of one.`);
  }
  const findings = Object.entries(OUTCOMES).flatMap(([outcome, text]) => {
    const count = distinct(changes.filter((change) => change.outcome === outcome).map((change) => change.case)).length;
    return count > 0 ? [`${counted(count, "case")} ${text}`] : [];
  });
  return verdictLine(changes[0]?.outcome ?? "",
    `${findings.join("; ") || "No change stands out from the noise"}, of ${counted(judged, "case")} in ${nights.length} runs, at a threshold of ${threshold}%.`);
}

// What the latest run lost, which no line of the chart would show.
function lossesOf(trend) {
  const last = trend.nights.length - 1;
  const line = (cases, text) => (cases.length > 0 ? [warning(`${text}: ${some(cases.map((each) => each.case))}.`)] : []);
  return [...line(trend.cases.filter(({ times }) => !times.frame_ms[last]), "Not timed in the latest run"),
    ...line(trend.cases.filter(({ wrong }) => wrong.includes(last)), "WRONG in the latest run, by their check")];
}

function showChanges(parent, trend) {
  const { changes } = trend;
  const [first] = changes;
  const steps = changes.filter((change) => change.case === first.case && isLasting(change)).length;
  const total = steps > 1 && first.outcome === first.verdict ? `${signed(first.total)}% in all, from ${steps} changes. The largest is ` : "";
  parent.append(element("p", {}, `${first.case}: ${total}${describeChange(trend, first)}${changes.length > 1 ? `. The table has ${changes.length - 1} more` : ""}.`));
  const rows = changes.map((change) => [
    change.case, (change.outcome === "undone" ? "undone: " : "") + change.verdict + (change.creep ? ", a creep" : ""), `${signed(change.percent)}%`,
    spanOf(trend, change, dateOf), spanOf(trend, change, commitOf), change.pass, change.cause, change.differences.join("; ")]);
const meanings = {
    verdict: "A case that is redefined does other work than before, so it is neither slower nor faster. One whose changes are undone is back where it began. " +
      "An outlier lasted one night, and a bimodal case lands on one of two times by chance.",
    change: "Of the frame time, between the levels before and after.",
    night: "The first run after a step. It is a range for a creep, or if the case was not timed in between.",
    commit: "The label `commit` of those runs.",
    pass: "The pass whose time moved most.",
    cause: "The first of device, scene, settings, driver and code that differs across the change.",
  };
  table(parent, "Changes", { columns: ["case", "verdict", "change", "night", "commit", "pass", "cause", "what differs"], rows }, { meanings });
}

// In percent of the level at which the case began, or was last redefined. The line breaks there, and at a gap.
function trendPoints(trend, subject, timer) {
  const figures = subject.times[timer];
  const starts = [0, ...subject.redefined];
  const moved = trend.changes.filter((change) => change.case === subject.case).map((change) => change.since + 1);
  return starts.flatMap((start, i) => {
    const stretch = figures.map((figure, night) => ({ figure, night })).slice(start, starts[i + 1]).filter(({ figure }) => figure?.[0] > 0);
    const steady = stretch.filter(({ night }) => !moved.some((end) => end > stretch[0].night && end <= night));
    const early = steady.slice(0, 5).map(({ figure }) => figure[0]).sort((a, b) => a - b);
    const percent = (ms) => (ms == null ? null : 100 * (ms / early[Math.floor(early.length / 2)] - 1));
        return stretch.flatMap(({ figure: [ms, low, high], night }) => [
      ...(night === start || !figures[night - 1] ? [{ x: night - 0.5, y: null }] : []),
      { x: night, y: percent(ms), low: percent(low), high: percent(high), ms, wrong: subject.wrong.includes(night) }]);
  }).slice(1);
}

function thresholdBand(percent) {
  return {
    id: "thresholdBand",
    beforeDatasetsDraw({ ctx, scales, chartArea }) {
      const [top, bottom] = [percent, -percent].map((value) => scales.y.getPixelForValue(value));
      ctx.fillStyle = "#8884";
      ctx.fillRect(chartArea.left, top, chartArea.width, bottom - top);
    },
  };
}

function drawTrend(body, trend, subjects, timer) {
  const datasets = firstOf(body, subjects, MOST_SERIES, "cases").map((subject, i) => {
    const points = trendPoints(trend, subject, timer);
    const line = { ...series(subject.case, i, points), showLine: true, pointRadius: trend.nights.length > 30 || NARROW.matches ? 2.5 : 4 };
    return subject.wrong.length === 0 ? line : { ...line, pointRadius: 6, pointStyle: points.map((point) => (point.wrong ? "crossRot" : line.pointStyle)) };
  });
  const x = { min: -0.5, max: trend.nights.length - 0.5, afterBuildTicks: (scale) => (scale.ticks = trend.nights.map((_, value) => ({ value }))),
    ticks: { callback: (index) => dateOf(trend, index), maxRotation: 0, autoSkipPadding: 16 } };
  const y = axis(`change of ${timer}, %`, { suggestedMin: -1.5 * trend.threshold, suggestedMax: 1.5 * trend.threshold, grace: "10%" });
  const marks = distinct(trend.marks.map((mark) => mark.night)).map((night) =>
    ({ x: night - 0.5, text: `new ${trend.marks.filter((mark) => mark.night === night).map((mark) => mark.kind).join(", ")}` }));
  const describe = ({ x: night, y: percent, ms, wrong }, name) =>
    [name, `${rounded(ms)} ms, ${signed(percent, 2)}%${wrong ? ", WRONG" : ""}`, dateOf(trend, night), trend.nights[night].labels].filter(Boolean);
  chart(body, { title: "Change of time by night", height: 380, datasets, scales: { x, y }, describe, plugins: [thresholdBand(trend.threshold), rules(marks)] });
}

function showTrend(run) {
  const { trend } = run;
  const parent = section("Trend", run.title);
  parent.append(trendVerdict(trend), ...lossesOf(trend));
    if (trend.changes.length > 0) showChanges(parent, trend);
  if (trend.cases.length === 0) return;
  const byName = new Map(trend.cases.map((each) => [each.case, each]));
  const changed = distinct(trend.changes.map((change) => change.case)).map((name) => byName.get(name));
    const grids = bySize(trend.cases.map((each) => each.grid)).reverse().sort((a, b) => (b === run.mainGrid) - (a === run.mainGrid));
  const groups = new Map([
    ...(changed.length > 0 ? [[CHANGED, changed]] : []),
    ...grids.map((grid) => [grid ? `all at ${grid}` : "all", trend.cases.filter((each) => each.grid === grid)]),
    ...trend.cases.map((each) => [each.case, [each]]),
  ]);
  controls(parent, [["Cases", [...groups.keys()]], timerList(run)], (body, group, timer) => drawTrend(body, trend, groups.get(group), timer));
  parent.append(faint(`Bars are 95% intervals, and the grey band is the threshold of ±${trend.threshold}%. A case starts from 0 again where its scene or settings change.  ${trend.cases.some(({ wrong }) => wrong.length > 0) ? "A point drawn as × failed its check." : ""}`),
    ...trend.marks.map(({ night, kind, texts }) => element("p", { className: "mark" }, `${dateOf(trend, night)}, new ${kind}: ${some(texts.map((text) => text.replace(/^driver: /, "")))}`)));
}
