#pragma once

#include "cli/gate.hpp"
#include "record/store.hpp"

namespace pyro::cli {

// The files that a night adds to its run, beside gate/.
inline constexpr std::array nightFiles{"trend.html", "history.csv"};

// The nights of the store's baseline that are intact.
std::vector<Run> loadBaseline(const Store& store, const Gate& gate);

// A night that was measured, and what becomes of it.
class Night {
 public:
  // `outcome` is the exit code of its run.
  Night(const Store& store, const Gate& gate, Run run, ExitCode outcome)
      : store_(store), gate_(gate), run_(std::move(run)), outcome_(outcome) {}

  // Each keeps the night in the store, unless the comparison refuses it.
  ExitCode accept(std::vector<Run>& baseline) const;
  // A night that was timed again had something amiss, and stays out of the baseline.
  ExitCode judge(std::vector<Run>& baseline, bool wasRetimed) const;

 private:
  void keepAndWriteTrend() const;
  bool isGateable(const CaseRecord& record) const;

  const Store& store_;
  const Gate& gate_;
  Run run_;
  ExitCode outcome_;
};

}  // namespace pyro::cli
