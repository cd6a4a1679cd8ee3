#include "analysis/table_cells.hpp"

#include <fmt/core.h>

#include <cmath>
#include <iterator>

#include "analysis/claims.hpp"

namespace pyro {

std::string withError(const std::optional<Figure>& figure) {
  if (!figure) return "";
  if (!figure->low || !figure->high || figure->value == 0) return rounded(figure->value);
  const double percent = 100 * std::abs((*figure->high - *figure->low) / 2 / figure->value);
  if (percent >= 100) return rounded(figure->value) + " (noisy)";
  if (percent < 0.1) return rounded(figure->value) + " ±<0.1%";
  return fmt::format("{} ±{:.{}f}%", rounded(figure->value), percent, percent < 9.95 ? 1 : 0);
}

std::string describeTime(const Run& run, const std::optional<Figure>& figure) {
  return figure && run.header.device.isSoftware() ? rounded(figure->value) : withError(figure);
}

void explainColumns(Section& section, const ColumnMeanings& meanings) {
  section.table.dropEmptyColumns();
  for (const auto& [column, meaning] : meanings) {
    if (!section.table.has(column)) continue;
    section.explanation +=
        fmt::format("{}{}: {}", section.explanation.empty() ? "" : "\n", column, meaning);
  }
}

std::string describeMetric(const CaseRecord& record, std::string_view metric) {
  return record.capture ? rounded(valueOf(record.capture->metrics, metric), 2) : "";
}

std::vector<const CaseRecord*> atLargestCommonGrid(const Run& run,
                                                   const std::vector<std::string>& variants) {
  std::vector<std::vector<const CaseRecord*>> timed;
  for (const std::string& variant : variants) {
    auto cases = casesOfVariant(run, variant);
    std::erase_if(cases, std::not_fn(&CaseRecord::isTimed));
    if (!cases.empty()) timed.push_back(cases);
  }
  std::vector<const CaseRecord*> best;
  for (size_t i = 0; !timed.empty() && i < timed.front().size(); ++i) {
    std::vector<const CaseRecord*> found;
    for (const auto& cases : timed) {
      std::ranges::copy_if(cases, std::back_inserter(found), [&](const CaseRecord* each) {
        return each->subject.grid == timed.front()[i]->subject.grid;
      });
    }
    if (found.size() == timed.size()) best = found;
  }
  return best;
}

}  // namespace pyro
