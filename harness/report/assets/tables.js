"use strict";
// Tables that sort, filter and explain their columns.

const ROWS_WITHOUT_FILTER = 8;
const NAME_COLUMNS = ["case", "variant", "grid"];

function recordsOf({ columns, rows }) {
  return rows.map((row) => Object.fromEntries(columns.map((column, i) => [column, row[i]])));
}

function tableRow(row, columns, numeric, hints) {
  const cells = row.map((text, i) => {
    const cell = element("td", {}, text);
    if (numeric[i]) cell.className = "number";
    else if (columns[i] === "verdict") cell.className = text.split(/\W/)[0];
    else cell.className = text.length > 40 ? "prose" : "brief";
    if (columns[i] === "variant" && hints?.has(text)) cell.title = hints.get(text);
    return cell;
  });
  return element("tr", { className: row[columns.indexOf("note")]?.startsWith("WRONG") ? "wrong" : "" }, ...cells);
}

// A number counts only whole, so "64" finds neither 164 nor 0.64. If some row has it in its names, the figures are not searched.
function wordTest(word, columns, lines) {
  const literal = word.replace(/[^\w]/g, "\\$&");
  const pattern = new RegExp(`${/^\d/.test(word) ? "(?<!\\d\\.?)" : ""}${literal}${/\d$/.test(word) ? "(?!\\.?\\d)" : ""}`, "i");
  const isInNames = (row) => row.some((text, i) => NAME_COLUMNS.includes(columns[i]) && pattern.test(text));
  return /^\d+$/.test(word) && lines.some(({ row }) => isInNames(row)) ? isInNames : (row) => row.some((text) => pattern.test(text));
}

// A row stays if it has every word.
function rowFilter(key, columns, lines) {
  const input = element("input", { type: "search", name: "Filter", autocomplete: "off", value: choices.get(key) ?? "" });
  const count = element("span", { className: "faint", role: "status" });
  const apply = () => {
    const tests = input.value.split(/\s+/).map((word) => wordTest(word, columns, lines));
    for (const { row, node } of lines) node.hidden = !tests.every((test) => test(row));
    count.textContent = `${lines.filter(({ node }) => !node.hidden).length} of ${lines.length} rows`;
  };
  input.oninput = () => {
    choices.set(key, input.value, true);
    keepingPlace(apply);
  };
  apply();
  return element("div", { className: "controls" }, element("label", {}, "Filter", input), count);
}

// The order is a column's name, with a "-" before it for descending.
function sortingHeadings(key, columns, numeric, lines, body) {
  const headings = columns.map((name, i) => {
    const button = element("button", { type: "button" }, name);
    button.onclick = () => {
      choices.set(key, choices.get(key) === name ? `-${name}` : name);
      sort();
    };
    return element("th", { scope: "col", className: numeric[i] ? "number" : "" }, button);
  });
  const sort = () => {
    const order = choices.get(key) ?? "";
    const sign = order.startsWith("-") ? -1 : 1;
    const i = columns.indexOf(order.replace(/^-/, ""));
    if (i < 0) return;
    headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    headings[i].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const collator = new Intl.Collator(undefined, { numeric: true });
    const compare = numeric[i] ? (a, b) => parseFloat(a) - parseFloat(b) : collator.compare;
        const sorted = [...lines].sort(({ row: { [i]: a } }, { row: { [i]: b } }) => (a === "" || b === "" ? (a === "") - (b === "") : sign * compare(a, b)));
    body.append(...sorted.map((line) => line.node));
  };
  sort();
  return headings;
}

// On a narrow screen, only the first columns are seen together.
function withVerdictSecond({ columns, rows }) {
  const place = columns.indexOf("verdict");
  const moved = (row) => (place > 1 ? [row[0], row[place], ...row.slice(1, place), ...row.slice(place + 1)] : row);
  return { columns: moved(columns), rows: rows.map(moved) };
}

// `meanings` explains columns by their headings, and `hints` variants by their names.
function table(parent, title, data, { meanings = {}, hints } = {}) {
  const { columns, rows } = withVerdictSecond(data);
  const texts = rows.map((row) => row.map((cell) => String(cell ?? "")));
  const numeric = columns.map((_, i) => texts.every((row) => /^([\d.e+x%±<>() -]| to )*(same|different)?$/.test(row[i])));
  const lines = texts.map((row) => ({ row, node: tableRow(row, columns, numeric, hints) }));
  const body = element("tbody", {}, ...lines.map((line) => line.node));
  const key = choices.keyIn(parent, title);
  if (rows.length > ROWS_WITHOUT_FILTER) parent.append(rowFilter(`${key}.filter`, columns, lines));
  const headings = sortingHeadings(`${key}.sort`, columns, numeric, lines, body);
  parent.append(element("div", { className: rows.length > 100 ? "scroll long" : "scroll", tabIndex: 0, role: "region", "aria-label": title },
    element("table", {}, element("thead", {}, element("tr", {}, ...headings)), body)));

  const explained = columns.filter((name) => Object.hasOwn(meanings, name) && meanings[name]);
  for (const name of explained) headings[columns.indexOf(name)].title = meanings[name];
  if (explained.length === 0) return;
  parent.append(element("details", {}, element("summary", {}, "What the columns mean"),
    element("dl", {}, ...explained.flatMap((name) => [element("dt", {}, name), element("dd", {}, meanings[name])]))));
}
