#pragma once

#include "record/figures.hpp"

namespace pyro {

enum class ClaimVerdict { holds, fails, unclear, notRun };
constexpr auto choicesOf(ClaimVerdict /*tag*/) {
  return std::array{"holds", "fails", "unclear", "not run"};
}

struct ClaimResult {
  Claim claim;  // with the bound that was used, if it states none
  ClaimVerdict verdict = ClaimVerdict::notRun;
  std::string grids{};
  std::optional<Figure> measured{};
  // The claim's error metric, for `of` and for `over`.
  std::optional<double> errorOf{};
  std::optional<double> errorOver{};
  std::string note{};
  // It has `gate`, and this run is one that can decide it.
  bool isBudget = false;

  bool breaksBudget() const { return isBudget && verdict != ClaimVerdict::holds; }
};

// A claim holds if its whole interval lies within its bounds, and fails if none of it does.
std::vector<ClaimResult> testClaims(const Run& run);

// "fails, at 4.31"
std::string describeOutcome(const ClaimResult& result);

// The cases of a variant, smallest grid first.
std::vector<const CaseRecord*> casesOfVariant(const Run& run, const std::string& variant);

// k in a fit of the metric to cells^k over these cases. It takes two sizes of grid.
std::optional<Figure> growthOf(const std::vector<const CaseRecord*>& cases,
                               const WorkloadInfo& workload, const std::string& metric);

}  // namespace pyro
