#pragma once

#include <glm/vec2.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>
#include "base/files.hpp"
#include "base/grid.hpp"
#include "base/precision.hpp"
#include "scenario/workload_info.hpp"

namespace pyro {

inline constexpr size_t maxCases = 10'000;
inline constexpr int maxStep = 9999;
inline constexpr int maxRounds = 1000;
inline constexpr int smallestSide = 4;
inline constexpr int largestSide = 2048;

struct Variant {
  std::string name;
  Json settings;  // each of the workload's, in its order
  std::optional<std::vector<Grid>> grids{};
  Json sections = Json::object();  // those that it overrides, each whole
};

struct MeasureSettings {
  int startStep = 40;
  int steps = 20;
  int rounds = 5;
  // Rounds are added until a case can be gated at this percentage. 0 adds none.
  std::optional<double> until{};
  std::optional<int> maxRounds{};
};

enum class FileFormat { png, exr, vdb, movie };
constexpr auto choicesOf(FileFormat /*tag*/) {
  return std::array{"png", "exr", "vdb", "movie"};
}

struct CaptureSettings {
  std::vector<int> steps{12, 42, 120};  // ascending
  glm::ivec2 size{960, 540};
  bool fields = false;
  bool judged = true;  // The frames are compared with those of a reference run.
  std::vector<FileFormat> formats{FileFormat::png};

  bool has(FileFormat format) const { return std::ranges::count(formats, format) > 0; }
};

// A statement to test: a metric of one variant, or its ratio to another's, lies within bounds.
// common_metric::frameDistance is no ratio: with `over` it is taken between the frames of the two.
struct Claim {
  std::string text;
  std::string published;
  std::string metric = "frame_ms";
  std::optional<std::string> of{};
  std::optional<std::string> over{};
  std::optional<Grid> grid{};
  bool growth = false;
  std::optional<double> atLeast{};
  std::optional<double> atMost{};
  std::optional<std::string> error{};
  std::optional<Grid> fromGrid{};
  bool gate = false;
};

// The last step that a case simulates.
inline int lastStepOf(const MeasureSettings& measure, const CaptureSettings& capture) {
  return std::max(capture.steps.empty() ? 0 : capture.steps.back(),
                  measure.startStep + measure.steps);
}

// A scenario with its base and matrix resolved into a plain list of variants.
struct Scenario {
  std::shared_ptr<const WorkloadInfo> workload;
  std::string name;
  std::string description;
  std::vector<Grid> grids;
  Json sections;
  std::vector<Variant> variants;
  MeasureSettings measure{};
  CaptureSettings capture{};
  std::vector<Claim> claims;
  std::vector<std::string> ladder;
  // Neither is written: what its paths are relative to, and its name in errors.
  Path folder{};
  std::string source{};
};

// One variant at one grid.
struct Case {
  std::string name;
  std::string variant;
  Grid grid{0};
  Json settings;
  Json sections = Json::object();  // those that its variant overrides
                                   // Cases with the same key start from the same common state.
  std::string stateKey;
  // The case that speed-ups are relative to. Empty if there is none.
  std::string baseline;
  // Whether another variant's name differs in letter case alone.
  bool hasNamesake = false;

  // VARIANT_XxYxZ, safe as a file name, also on systems that ignore letter case.
  std::string fileStem() const;
  // Its setting `precision`, by which a profile is looked up. FP32 if the workload has none.
  Precision precision() const;
};

// The variant's or the case's own section of this name, or else the scenario's.
template <class VariantOrCase>
const Json& sectionOf(const VariantOrCase& owner, const Scenario& scenario, std::string_view name) {
  return memberOf(owner.sections.contains(name) ? owner.sections : scenario.sections, name);
}

// Of the scenario's `grids`, the first with the most cells.
Grid finestGridOf(const Scenario& scenario);

// Grid by grid, and within a grid in the order of the variants.
std::vector<Case> expandCases(const Scenario& scenario);

// The cases in whose names `pattern` is found. None is an error.
std::vector<Case> filterCases(std::vector<Case> cases, const std::string& pattern);

struct Shard {
  int index = 1;
  int count = 1;

  bool operator==(const Shard&) const = default;
};

Shard parseShard(const std::string& text);
// The shard's part of a split into parts of nearly equal cost.
std::vector<Case> shardCases(const std::vector<Case>& cases, Shard shard,
                             const WorkloadInfo& workload);

}  // namespace pyro
