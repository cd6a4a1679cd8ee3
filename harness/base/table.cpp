#include "base/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "base/text.hpp"

namespace pyro {
namespace {

std::string cellText(const Json& cell) {
  if (const auto* text = cell.get_ptr<const std::string*>()) return validUtf8(*text);
  if (cell.is_number()) {
    const auto number = cell.get<double>();
    if (!std::isfinite(number)) return "";
    return number == std::floor(number) ? oneLine(cell) : fmt::format("{:.9g}", number);
  }
  return cell.is_null() ? "" : oneLine(cell);
}

std::string csvField(const Json& cell) {
  std::string text = cellText(cell);
  if (cell.is_string() && trimmed(text).find_first_of("=+-@") == 0) text.insert(0, "'");
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  return '"' + replaceAll(text, "\"", "\"\"") + '"';
}

std::string markdownField(const Json& cell) {
  return escapeMarkdown(cellText(cell));
}

using Lines = std::vector<std::vector<std::string>>;

// The heading and every row as text.
Lines linesOf(const Table& table, std::string (*format)(const Json&)) {
  Lines lines(1);
  for (const std::string& column : table.columns) lines[0].push_back(format(column));
  for (const JsonArray& row : table.rows) {
    std::ranges::transform(row, std::back_inserter(lines.emplace_back()), format);
  }
  return lines;
}

bool holdsNumbers(const Lines& lines, size_t column) {
  return std::all_of(lines.begin() + 1, lines.end(), [&](const auto& line) {
    return line[column].find_first_not_of("0123456789.e+-x%<>  \u00B1") == std::string::npos;
  });
}

}  // namespace

void Table::addColumnIfNew(const std::string& name) {
  if (std::ranges::count(columns, name) == 0) columns.push_back(name);
}

void Table::addRecord(const Json& object) {
  JsonArray& row = rows.emplace_back();
  for (const std::string& column : columns) row.push_back(memberOf(object, column));
}

void Table::dropColumn(std::string_view name) {
  const auto place = std::ranges::find(columns, name) - columns.begin();
  for (JsonArray& row : rows) row.erase(row.begin() + place);
  columns.erase(columns.begin() + place);
}

void Table::dropEmptyColumns() {
  for (size_t column = columns.size(); !rows.empty() && column-- > 0;) {
    if (std::ranges::any_of(rows, [&](const auto& row) { return !cellText(row[column]).empty(); }))
      continue;
    const auto offset = static_cast<std::ptrdiff_t>(column);
    columns.erase(columns.begin() + offset);
    for (JsonArray& row : rows) row.erase(row.begin() + offset);
  }
}

std::string Table::csv() const {
  std::string out;
  for (const auto& line : linesOf(*this, csvField)) out += join(line, ",") + "\r\n";
  return out;
}

std::string Table::markdown() const {
  Lines lines = linesOf(*this, markdownField);
  const Lines plain = linesOf(*this, cellText);
  std::vector<std::string> rule;
  for (size_t i = 0; i < columns.size(); ++i)
    rule.emplace_back(holdsNumbers(plain, i) ? "--:" : "---");
  lines.insert(lines.begin() + 1, rule);
  std::string out;
  for (const auto& line : lines) out += "| " + join(line, " | ") + " |\n";
  return out;
}

std::string Table::text() const {
  Lines lines = linesOf(*this, cellText);
  for (size_t column = 0; column < columns.size(); ++column) {
    size_t width = 0;
    for (const auto& line : lines) width = std::max(width, displayWidth(line[column]));
    const bool alignRight = holdsNumbers(lines, column);
    for (auto& line : lines) {
      std::string& cell = line[column];
      cell.insert(alignRight ? 0 : cell.size(), width - displayWidth(cell), ' ');
    }
  }
  std::string out;
  for (const auto& line : lines) {
    const std::string padded = join(line, "  ");
    out += padded.substr(0, padded.find_last_not_of(' ') + 1) + "\n";
  }
  return out;
}

Json Table::json() const {
  return JsonObject{{"columns", columns}, {"rows", rows}};
}

JsonArray Table::records() const {
  JsonArray objects;
  for (const JsonArray& row : rows) {
    JsonObject object;
    for (size_t i = 0; i < columns.size(); ++i) object.emplace_back(columns[i], row[i]);
    objects.emplace_back(std::move(object));
  }
  return objects;
}

Table Table::sideways() const {
  Table turned{{}, std::vector<JsonArray>(columns.size() - 1)};
  for (const auto& line : linesOf(*this, cellText)) {
    turned.columns.push_back(line.front());
    for (size_t i = 1; i < line.size(); ++i) turned.rows[i - 1].emplace_back(line[i]);
  }
  return turned;
}

std::string rounded(std::optional<double> value, int digits) {
  if (!value) return "";
  const double magnitude = std::abs(*value);
  if (magnitude == 0) return "0";
  if (!(magnitude >= 1e-3 && magnitude < 1e7)) return fmt::format("{:.1e}", *value);
  const int decimals = digits - 1 - static_cast<int>(std::floor(std::log10(magnitude)));
  return fmt::format("{:.{}f}", *value, std::max(decimals, 0));
}

}  // namespace pyro
