"use strict";
// The page of `tune`.
/* global axis, chart, clear, controls, faint, logAxis, rounded, section, series, table, verdictLine */
/* exported showTuning */

/**
 * @typedef {{columns: string[], rows: unknown[][]}} TableData
 * @typedef {{name: string, ms: number | null, isRight: boolean}} TriedVariant
 * @typedef {{name: string, winner: string, search: string, finalists: TableData, trials: TriedVariant[], parameters: TableData}} TunedSize
 * @typedef {{title: string, explanation: string, table: TableData}} Compromise
 */

/** @param {TriedVariant[]} trials */
function showSearch(trials) {
  const timed = trials.flatMap(({ name, ms, isRight }, i) => (ms === null ? [] : [{ x: i + 1, y: ms, name, isRight }]));
  const parent = section("The search", "A candidate that is far behind after its first frames is dropped.");
  const records = [];
  for (const point of timed) {
    if (point.isRight && point.y < (records.at(-1)?.y ?? Infinity)) records.push(point);
  }
  const best = [...records, { ...records[records.length - 1], x: trials.length }];
  const datasets = [
    { ...series("the best so far", 1, best), showLine: true, stepped: true, pointRadius: 0 },
    { ...series("right", 0, timed.filter((point) => point.isRight)), pointRadius: 2 },
    { ...series("dropped", 5, timed.filter((point) => !point.isRight)), pointRadius: 2 },
  ].filter((each) => each.data.length > 0);
  /** @param {{name: string, y: number}} point */
  const describe = ({ name, y }) => `${name}: ${rounded(y)} ms`;
  const scales = { x: axis("trial", { ticks: { precision: 0 } }), y: logAxis("ms", {}) };
  chart(parent, { title: "Times against trials", height: 380, labels: undefined, datasets, scales, describe });
  if (timed.length < trials.length) {
    parent.append(faint(`${trials.length - timed.length} of the trials have no point, because they were wrong or could not run. trials.csv says why.`));
  }
}

/** @param {{choice: string, sizes: TunedSize[], compromise: Compromise | null}} tuning */
function showTuning({ choice, sizes, compromise }) {
  /** @type {(body: unknown, name: string) => void} */
  const show = (_, name) => {
    for (const id of ["report", "contents"]) clear(document.getElementById(id));
    const size = sizes.find((each) => each.name === name) ?? sizes[0];
    if (!size) return void section("The winner", "The budget ended before any finalist was timed.");
    const parent = section("The winner", `${size.search} The finalists were timed again, and their intervals are 95% ones.`);
    parent.append(verdictLine("", size.winner));
    table(parent, "Finalists", size.finalists);
    if (compromise) table(section(compromise.title, compromise.explanation), "Sizes", compromise.table);
    showSearch(size.trials);
    const meaning = "A value's cost is the best time that was found with it, over the best of all. The search spends few trials on a poor value, so a large cost is an upper bound.";
    if (size.parameters.rows.length > 0) table(section("Which parameters matter", meaning), "Parameters", size.parameters);
  };
  controls(document.getElementById("about"), [[choice, sizes.map((each) => each.name)]], show);
}
