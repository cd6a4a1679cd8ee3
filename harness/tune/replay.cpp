#include "tune/replay.hpp"

#include <boost/tokenizer.hpp>
#include <charconv>
#include <cmath>
#include <map>

#include "base/error.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "tune/model_search.hpp"

namespace pyro::tune {
namespace {

std::vector<std::string> cellsOf(const std::string& line) {
  using Separator = boost::escaped_list_separator<char>;
  std::vector<std::string> cells;
  for (const std::string& cell : boost::tokenizer<Separator>(line, Separator("", ",", "\"")))
    cells.emplace_back(trimmed(cell));
  return cells;
}

std::optional<double> numberIn(std::string_view text) {
  double value = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && rest == text.end() && std::isfinite(value) ? std::optional(value)
                                                                            : std::nullopt;
}

struct TimeTable {
  std::vector<Axis> axes;
  std::vector<std::vector<std::string>> values;  // of each axis
  std::map<Point, std::optional<double>> times;

  explicit TimeTable(const Path& file) {
    constexpr size_t mostBytes = size_t{256} << 20U;
    const std::vector<std::string> lines =
        split(editedText(readFile(file, mostBytes), file.string()), '\n');
    std::vector<std::string> names = cellsOf(lines.empty() ? "" : lines.front());
    if (names.size() < 2 || names.back() != "time_ms")
      throw InputError(
          "{}: the first line must name some parameters and then time_ms, with commas between them",
          file.string());
    names.pop_back();
    for (const std::string& name : names) axes.push_back({name, {}});
    values.resize(axes.size());
    indices_.resize(axes.size());
    for (size_t line = 1; line < lines.size(); ++line) {
      // A spreadsheet may leave rows that have only commas.
      if (lines[line].find_first_not_of(", \t\r") != std::string::npos)
        addRow(cellsOf(lines[line]), fmt::format("{}:{}", file.string(), line + 1));
    }
    if (times.empty()) throw InputError("{} has no rows", file.string());
  }

 private:
  void addRow(const std::vector<std::string>& cells, const std::string& place) {
    if (cells.size() != axes.size() + 1)
      throw InputError("{}: found {}; expected {}", place, counted(cells.size(), "cell"),
                       axes.size() + 1);
    const std::optional<double> ms = numberIn(cells.back());
    if (!cells.back().empty() && !(ms > 0))
      throw InputError("{}: time_ms is \"{}\"; expected a number above 0, or nothing for a failure",
                       place, utf8Prefix(cells.back(), 40));
    Point point;
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      const auto [known, isNew] = indices_[axis].try_emplace(cells[axis], values[axis].size());
      if (isNew) axes[axis].numbers.push_back(numberIn(values[axis].emplace_back(cells[axis])));
      point.push_back(known->second);
    }
    if (!times.try_emplace(point, ms).second)
      throw InputError("{}: an earlier row has the same parameters", place);
  }

  std::vector<std::map<std::string, size_t>> indices_;
};

}  // namespace

Replay replay(const Path& table, size_t mostTrials, uint64_t seed) {
  const TimeTable measured(table);
  ModelSearch search(
      {measured.axes, [&](const Point& point) { return measured.times.contains(point); }}, seed);
  Replay result;
  for (const auto& [point, ms] : measured.times) {
    if (ms && ms < result.fastestInTableMs.value_or(INFINITY)) result.fastestInTableMs = ms;
  }
  while (result.trials < std::min(mostTrials, measured.times.size())) {
    throwIfInterrupted();
    const std::vector<Point> batch = search.propose(mostTrials - result.trials);
    if (batch.empty()) break;
    for (const Point& point : batch) {
      const std::optional<double> ms = measured.times.at(point);
      search.observe(point, ms);
      ++result.trials;
      if (!ms || ms >= result.bestMs.value_or(INFINITY)) continue;
      result.bestMs = ms;
      for (size_t axis = 0; axis < point.size(); ++axis)
        result.best[measured.axes[axis].name] = measured.values[axis][point[axis]];
    }
  }
  return result;
}

}  // namespace pyro::tune
