// The look of a case, and how its pressure solve ended.
#pragma once

#include "record/own_results.hpp"

namespace pyro::explosion {

inline constexpr const char* meaningOfLook =
    "How far the pictures are from those of an exact run: the mean difference of their pixels, "
    "from 0 to 255. They look the same up to 2.5, plus what rounding alone does.";

// "1.2 same": look_error with its verdict.
std::string describeLook(const CaseRecord& record);
// Whether the solver stopped short of its tolerance, `stalled` or `capped`.
bool missedTolerance(const Capture& capture);

class Results : public OwnResults {
 public:
  Json valuesOf(const Capture& capture) const override;
  Json valuesOf(const Totals& totals) const override;
  std::vector<Metric> errors() const override;
  std::vector<Column> columnsOf(const Run& run) const override;
  std::optional<std::string> noteOn(const Capture& capture) const override;
  std::optional<std::string> summaryOf(const Run& run) const override;
  std::optional<std::string> doubtOnTime(const Capture& capture) const override;
  std::vector<GatedError> gatedErrors(const Run& oldRun, const Capture& before, const Run& newRun,
                                      const Capture& after) const override;
  std::optional<double> distanceFrom(const Capture& capture,
                                     const std::string& variant) const override;
  std::optional<double> distanceLimit(const Capture& capture) const override;
};

}  // namespace pyro::explosion
