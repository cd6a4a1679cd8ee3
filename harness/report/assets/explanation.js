"use strict";
// The page of `explain`.
/* global chart, clear, controls, element, faint, logAxis, rounded, section, series, table, verdictLine, warning */
/* exported showExplanation */

/**
 * @typedef {Record<string, any>} Row A row of one of the CSV files, by its columns.
 * @typedef {{copy_gb_per_s: number, fp32_gflops: number, lanes: number}} Ceilings
 * @typedef {{case: string, status: string, reason: string, ceilings: Ceilings, passes: Row[], lines: Row[], faults: Row[], gaps: string[]}} Explained
 * @typedef {{cases: Explained[], sources: Record<string, string>}} Explanation
 * @typedef {Explained & {title: string, sources: Record<string, string>}} Side
 */

const LINE_COUNTS = [["executions", "runs"], ["flops", "flops"], ["bytes_read", "read"], ["bytes_written", "written"], ["samples", "samples"],
  ["sectors_per_request", "sectors"], ["bank_ways", "bank ways"], ["active_lanes", "lanes"]];

/** @param {number | null | undefined} value */
function briefCount(value) {
  if (!value) return "";
  const unit = Math.min(4, Math.max(0, Math.floor(Math.log10(value) / 3)));
  return rounded(value / 1000 ** unit) + ["", "k", "M", "G", "T"][unit];
}

/** @type {(side: Side, file: string) => string[]} */
const linesOfFile = (side, file) => (Object.hasOwn(side.sources, file) ? side.sources[file].replace(/\n$/, "").split("\n") : []);

/** @param {Side} side */
function showBounds(side) {
  const parent = section("What bounds each pass", `The counts are for ${side.ceilings.lanes} lanes. The times are those of the shaders as they are.`);
  for (const { pass, file, line, detail } of side.faults) parent.append(verdictLine("fail", `In ${pass}, ${file}:${line} ${detail}.`));
  for (const gap of side.gaps) parent.append(warning(`Not covered: ${gap}.`));
  const rows = side.passes.map((each) => [each.pass, rounded(each.ms), each.bound.replace("_", " "), rounded(each.limit_ms), each.registers,
    `±${(100 * each.error).toFixed(1)}%`, each.verdict]);
  const meanings = { "limit ms": "The time that the pass would take at that ceiling.", error: "Half of the 95% interval of its counts, where they come from a sample of its groups." };
  table(parent, "Passes", { columns: ["pass", "ms", "bound", "limit ms", "registers", "error", "why"], rows }, { meanings });
}

/** @param {Side} side */
function showRoofline({ passes, ceilings }) {
  const points = passes.filter((each) => each.flops > 0 && each.touched_bytes > 0)
    .map((each) => ({ x: each.flops / each.touched_bytes, y: each.flops / each.ms / 1e6, name: each.pass, bound: each.bound }));
  if (points.length === 0) return;
  const parent = section("Roofline", "A pass on the slope is bound by memory, and one on the flat by arithmetic. One far below both is bound by something else.");
  const ridge = ceilings.fp32_gflops / ceilings.copy_gb_per_s;
  const ends = [Math.min(ridge, ...points.map(({ x }) => x)) / 2, ridge, 2 * Math.max(ridge, ...points.map(({ x }) => x))];
  const roof = ends.map((x) => ({ x, y: Math.min(x, ridge) * ceilings.copy_gb_per_s, name: "The ceiling" }));
  const datasets = [{ ...series("the ceilings of memory and FP32", 6, roof), showLine: true, pointRadius: 0 },
    ...["memory", "arithmetic", "filtering", "shared_memory", "latency", "unexplained"]
      .map((bound, i) => series(bound.replace("_", " "), i, points.filter((each) => each.bound === bound)))].filter(({ data }) => data.length > 0);
  /** @param {{name: string, x: number, y: number}} point */
  const describe = ({ name, x, y }) => `${name}: ${rounded(y)} GFLOP/s, at ${rounded(x)} operations a byte`;
  const names = {
    id: "names",
    /** @param {{ctx: CanvasRenderingContext2D, scales: any}} drawn */
    afterDatasetsDraw({ ctx, scales }) {
      ctx.fillStyle = getComputedStyle(document.body).color;
      /** @type {number[][]} */
      const taken = [];
      for (const { x, y, name } of points) {
        const [left, top] = [scales.x.getPixelForValue(x) + 7, scales.y.getPixelForValue(y) + 4];
        if (taken.some(([otherLeft, otherTop]) => Math.abs(otherLeft - left) < 90 && Math.abs(otherTop - top) < 12)) continue;
        taken.push([left, top]);
        ctx.fillText(name, left, top);
      }
    },
  };
  const scales = { x: logAxis("operations a byte", {}), y: logAxis("GFLOP/s", {}) };
  chart(parent, { title: "Roofline", height: 420, labels: undefined, datasets, scales, describe, plugins: /** @type {any} */ ([names]) });
}

/** @type {(side: Side, file: string, rows: Row[]) => HTMLElement} */
function annotatedSource(side, file, rows) {
  const texts = linesOfFile(side, file);
  const byLine = new Map(rows.map((row) => [row.line, row]));
  const counts = LINE_COUNTS.filter(([key]) => rows.some((row) => row[key]));
  const faulty = new Set(side.faults.filter((each) => each.file === file).map((each) => each.line));
  // A long file is shown only around what ran.
  const reach = texts.length > 150 ? 2 : Infinity;
  const numbers = texts.length === 0 ? [...byLine.keys()] : texts.map((_, i) => i + 1).filter((line) => rows.some((row) => Math.abs(row.line - line) <= reach));
  const body = numbers.map((line) => {
    const row = byLine.get(line) ?? {};
    const figures = [row.share >= 0.005 ? `${Math.round(100 * row.share)}%` : "", ...counts.map(([key]) => briefCount(row[key])), String(line)];
    const node = element("tr", { className: faulty.has(line) ? "wrong" : "" }, ...figures.map((text) => element("td", { className: "number" }, text)),
      element("td", { className: "code" }, texts[line - 1] ?? ""));
    node.style.background = `rgba(230, 159, 0, ${0.6 * Math.sqrt(row.share ?? 0)})`;
    return node;
  });
  const headings = ["cost", ...counts.map(([, name]) => name), "line"].map((name) => element("th", { scope: "col", className: "number" }, name));
  return element("div", { className: "scroll source", tabIndex: 0, role: "region", "aria-label": file },
    element("table", {}, element("thead", {}, element("tr", {}, ...headings, element("th", { scope: "col" }, file))), element("tbody", {}, ...body)));
}

/** @param {Side} side */
function showSource(side) {
  if (side.passes.length === 0) return;
  const parent = section("The source", "A line's cost is its share of what bounds the pass. Sectors are of 32 bytes, for each request. One bank way means no conflict.");
  /** @type {(body: HTMLElement, name: string) => void} */
  const show = (body, name) => {
    const rows = side.lines.filter((each) => each.pass === name);
    /** @param {string} file */
    const rowsOfFile = (file) => rows.filter((each) => each.file === file);
    /** @param {string} file */
    const costOf = (file) => rowsOfFile(file).reduce((sum, each) => sum + each.share, 0);
    body.append(verdictLine("", side.passes.find((each) => each.pass === name)?.verdict));
    for (const file of [...new Set(rows.map((each) => each.file))].sort((a, b) => costOf(b) - costOf(a))) {
      body.append(annotatedSource(side, file, rowsOfFile(file)));
      const decompiled = file.endsWith(".spvasm") ? linesOfFile(side, file.replace(/asm$/, ".comp")) : [];
      if (decompiled.length > 0) body.append(faint("The module has no lines. This is its decompiled source."), element("pre", { className: "scroll", tabIndex: 0 }, decompiled.join("\n")));
    }
  };
  const slowest = side.passes.reduce((a, b) => (b.ms > a.ms ? b : a));
  controls(parent, [["Pass", side.passes.map((each) => each.pass), slowest.pass]], show);
}

/**
 * An edit moves lines, so they are matched by their text.
 * @param {Side} side
 * @returns {Map<string, Row>}
 */
function countsByText(side) {
  const all = new Map(side.passes.map((row) => [JSON.stringify([row.pass]), { ...row, text: "(the whole pass)" }]));
  const files = new Map([...new Set(side.lines.map((row) => row.file))].map((file) => [file, linesOfFile(side, file)]));
  for (const row of side.lines.filter((each) => !each.file.endsWith(".spvasm"))) {
    const texts = files.get(row.file) ?? [];
    const text = texts[row.line - 1]?.trim() ?? `${row.file}:${row.line}`;
    const twins = texts.slice(0, row.line).filter((each) => each.trim() === text).length;
    all.set(JSON.stringify([row.pass, row.file, text, twins]), { ...row, text });
  }
  return all;
}

/** @type {(side: Side, others: Side[]) => void} */
function showChangedCounts(side, others) {
  if (others.length === 0) return;
  const parent = section("Which counts changed", "These differ by over 1%, and by more than their error. A line that only one side has is empty on the other.");
  /** @type {(body: HTMLElement, title: string) => void} */
  const show = (body, title) => {
    const other = others.find((each) => each.title === title) ?? others[0];
    const [before, after] = [countsByText(other), countsByText(side)];
    const rows = [...new Set([...after.keys(), ...before.keys()])].flatMap((key) => {
      const [from, to] = [before.get(key) ?? {}, after.get(key) ?? {}];
      const { pass, line, text } = { ...from, ...to };
      const noise = [...side.passes, ...other.passes].reduce((sum, each) => sum + (each.pass === pass ? each.error : 0), 0.01);
      return [["ms", "ms"], ...LINE_COUNTS].filter(([count]) => Math.abs((to[count] ?? 0) - (from[count] ?? 0)) > noise * (from[count] ?? 0))
        .map(([count, name]) => [pass, line, text, name, briefCount(from[count]), briefCount(to[count])]);
    });
    if (rows.length === 0) body.append(faint("None did."));
    else table(body, "Changes", { columns: ["pass", "line", "source", "count", "there", "here"], rows });
  };
  const twin = others.find((each) => each.case === side.case) ?? others[0];
  controls(parent, [["Against", others.map((each) => each.title), twin.title]], show);
}

/** @param {{now: Explanation, earlier: Explanation | null}} explanations */
function showExplanation({ now, earlier }) {
  /** @type {(explanation: Explanation | null, prefix: string) => Side[]} */
  const sidesOf = (explanation, prefix) => explanation?.cases.map((each) => ({ ...each, title: prefix + each.case, sources: explanation.sources })) ?? [];
  const sides = sidesOf(now, "");
  /** @type {(body: unknown, title: string) => void} */
  const show = (_, title) => {
    for (const id of ["report", "contents"]) clear(document.getElementById(id));
    const side = sides.find((each) => each.title === title) ?? sides[0];
    if (side.status !== "ok") return void section("No result", `${side.status}: ${side.reason}`);
    showBounds(side);
    showRoofline(side);
    showSource(side);
    showChangedCounts(side, [...sides, ...sidesOf(earlier, "earlier: ")].filter((each) => each !== side && each.status === "ok"));
  };
  const first = sides.find((each) => each.faults?.length > 0) ?? sides[0];
  controls(document.getElementById("about"), [["Case", sides.map((each) => each.title), first.title]], show);
}
