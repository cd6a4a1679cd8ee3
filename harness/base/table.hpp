#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "base/json.hpp"

namespace pyro {

// Rows of text, numbers, flags and nulls, which can be written in each output format.
struct Table {
  std::vector<std::string> columns;
  std::vector<JsonArray> rows;

  bool has(std::string_view column) const { return std::ranges::count(columns, column) > 0; }
  // Before there are rows.
  void addColumnIfNew(const std::string& name);
  // A row from the members that have the names of the columns.
  void addRecord(const Json& object);
  void dropColumn(std::string_view name);
  void dropEmptyColumns();

  // RFC 4180. Text that a spreadsheet would take for a formula gets an apostrophe before it.
  std::string csv() const;
  std::string markdown() const;
  // Aligned for a terminal.
  std::string text() const;
  Json json() const;
  // An object a row.
  JsonArray records() const;
  // With rows and columns exchanged, for a few rows of many columns.
  Table sideways() const;
};

// A table for people, with its heading.
struct Section {
  std::string title;
  std::string explanation;
  Table table;
};

// A number with `digits` significant digits and no exponent unless it is tiny or huge. Nothing
// becomes empty text.
std::string rounded(std::optional<double> value, int digits = 3);

}  // namespace pyro
