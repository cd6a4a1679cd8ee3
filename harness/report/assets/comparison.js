"use strict";
// The page of `compare`.

const COMPARISON_MEANINGS = {
  verdict: "It covers the frame, each stage, the errors, the memory and the pictures.",
  "before ms": "The frame in the baselines.",
  change: "Of the frame time.",
  low: "With high, the bounds on the change that the verdict rests on.",
  "blamed pass": "The pass that gained the most time.",
};

function showPassChanges(passesByCase, names) {
  const parent = section("Passes before and after", "Means over the rounds. The cases are in the order of their verdicts and then of their changes, the worst first.");
  controls(parent, [["Case", names]], (body, name) => {
    const passes = passesByCase[name];
    const labels = passes.map(({ pass }) => pass);
    const { height, y } = rowsOf(labels, 30);
    const datasets = ["before", "after"].map((side, i) => ({ ...series(side, i, passes.map((pass) => pass[side])), pointStyle: "rect" }));
    chart(body, { title: "Passes before and after", type: "bar", height, labels, datasets, scales: { x: axis("ms"), y },
      describe: (ms, side) => `${side}: ${rounded(ms)} ms` });
    const largestFirst = [...passes].sort((a, b) => Math.abs(b.after - b.before) - Math.abs(a.after - a.before));
    table(body, "Passes", {
      columns: ["pass", "before ms", "after ms", "change ms", "change"],
      rows: largestFirst.map(({ pass, before, after }) =>
        [pass, rounded(before), rounded(after), signed(after - before, 4), before > 0 ? `${signed(100 * (after / before - 1))}%` : ""]),
    });
  });
}

function showChangedFrames(comparison) {
  const parent = section("Changed frames", `Drag the wipe between a frame and that of its baseline.${noteOnSize(comparison)}`);
  const titles = comparison.frames.map((frame) => `${frame.case}, step ${frame.step}`);
  controls(parent, [["Frame", titles], GAIN_LIST], (body, title, gain) => {
    const { before, after } = comparison.frames[titles.indexOf(title)];
    body.append(element("div", { className: "frames" }, ...pairFigures(body, { name: "before", id: before }, { name: "after", id: after }, gain)));
  });
}

function showComparison(comparison) {
    const { verdict, tally, crossDevice, cases, passes, frames } = comparison;
  document.getElementById("about").append(
    crossDevice ? verdictLine("", "Different GPU models get ratios, and no verdict. `pyrobench report` gives their intervals, stage by stage.")
      : verdictLine(verdict, `Verdict: ${verdict} (${tally})`),
    comparison.warning ? warning(comparison.warning) : "", ...comparison.lines.map(faint));
  const hasMoved = (row) => row[cases.columns.indexOf("verdict")] !== "unchanged" || frames.some((frame) => frame.case === row[0]);
  const showCases = (title, explanation, rows) =>
    rows.length > 0 && table(section(title, explanation), "Cases", { ...cases, rows }, { meanings: COMPARISON_MEANINGS });
  if (crossDevice) showCases("Cases", "", cases.rows);
  else showCases("Cases that moved", "With those that are new, or that may have moved.", cases.rows.filter(hasMoved));
  const timed = cases.rows.map(([name]) => name).filter((name) => passes[name].length > 0);
  if (timed.length > 0) showPassChanges(passes, timed);
  if (frames.length > 0) showChangedFrames(comparison);
  showCases("Unchanged cases", "A slowdown of the threshold is ruled out. A gain stays here until it is as sure as an alarm would have to be.",
    cases.rows.filter((row) => !hasMoved(row)));
}
