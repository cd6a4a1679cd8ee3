#pragma once

// Scenarios to and from JSON.

#include "base/codec.hpp"
#include "scenario/scenario.hpp"

namespace pyro {

inline constexpr size_t maxScenarioBytes = size_t{8} << 20U;

Scenario readScenario(const Node& document, const FindWorkload& find);

// A document that states every value, and reads back as the same scenario.
Json writeScenario(const Scenario& scenario);
// The same without default values, for a file in `folder`.
Json writeMinimalScenario(const Scenario& scenario, const Path& folder = {});
Codec<Scenario> scenarioCodec(const FindWorkload& find);
// For a worker, which must find its files.
Codec<Scenario> scenarioWithFolderCodec(const FindWorkload& find);

// All that decides a case's results, for finding what changed between two runs.
Json describeCase(const Case& subject, const Scenario& scenario, const MeasureSettings& measure);

Json scenarioSchema(const WorkloadInfo& workload);

// What is allowed but probably not meant, as far as it shows before anything runs.
std::vector<std::string> warningsOn(const Scenario& scenario);

std::vector<std::string> embeddedScenarioNames();

// Changes to a scenario from the command line.
struct Overrides {
  std::vector<std::string> assignments;  // KEY=VALUE
  std::optional<std::string> grids{};    // 64,96x128x96
  std::optional<int> rounds{};
  bool mayLackGrids = false;  // Then `grids` does nothing to a workload that has none.
};

Scenario overridden(Json document, const std::string& source, const FindWorkload& find,
                    const Overrides& overrides);

// A scenario that has no variants yet, with the document that states them. See openMatrix().
struct OpenScenario {
  Json document;
  Scenario scenario;
};
OpenScenario loadWithoutVariants(const std::string& source, const FindWorkload& find,
                                 const Overrides& overrides);

// `source` is a file, or the name of an embedded scenario.
Scenario loadScenario(const std::string& source, const FindWorkload& find,
                      const Overrides& overrides = {});

}  // namespace pyro
