#pragma once

// A run's CSV files. Their columns are part of the interface: a new one goes last.

#include "base/table.hpp"
#include "record/run.hpp"

namespace pyro {

Table summaryTable(const Run& run);
Table passesTable(const Run& run);
Table totalsTable(const Run& run);
Table samplesTable(const Run& run);
Table claimsTable(const Run& run);

struct Bandwidth {
  std::optional<double> gbPerS{};
  std::optional<double> percentOfCopy{};

  // Then some of its bytes never crossed the memory's bus.
  bool beatsTheMemory() const { return percentOfCopy > 100; }
};
Bandwidth bandwidthOf(const PassTime& pass, const RunHeader& header);

}  // namespace pyro
