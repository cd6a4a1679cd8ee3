// What a workload declares, so that the rest of the program need not know it.
#pragma once

#include <memory>

#include "base/codec.hpp"
#include "base/table.hpp"

namespace pyro {

struct Case;
struct Run;
struct Scenario;
struct Variant;

// A key that a workload adds to scenarios. Its value is held as JSON in a standard form, which has
// every default filled in.
struct Option {
  std::string name;
  Json standard;  // the default
  Json schema;
  // `before`, with what the node states.
  std::function<Json(const Node& node, const Json& before)> read;
};

// An option at the top of a scenario, such as `scene`. Settings are those in `base`.
struct SectionOption : Option {
  enum class Override {
    never,
    keepsState,  // a variant with its own still shares the common state, and has a speed-up
    changesState
  };
  Override overriding = Override::never;
  // The shortest value that turns `before` into `value`.
  std::function<Json(const Json& value, const Json& before)> shortest = withoutDefaults;
  // States null for what a variant leaves to its default, so that it does not inherit the
  // scenario's.
  std::function<void(Json& value)> stateNulls = [](Json&) {};
};

template <class T>
Option optionOf(const std::string& name, const Codec<T>& codec) {
  return {name, codec.write(T{}), codec.schema, [=](const Node& node, const Json& before) {
            T value{};
            if (!before.is_null()) codec.read(Node(before, name), value);
            codec.read(node, value);
            return codec.write(value);
          }};
}

// Every workload has this timer, and has it first.
inline constexpr std::string_view frameTimer = "frame";

// The GPU time of the frame, or of the passes that are labelled with one stage.
struct Timer {
  std::string name;
  std::string meaning;
  std::string within{};  // another stage that includes this one

  std::string column() const { return name + "_ms"; }
};

// A figure that a workload measures of a case, or of each of its capture steps.
struct Metric {
  // `compare` fails when a metric with a direction gets worse.
  enum class Better { neither, lower, higher };

  std::string name;
  std::string unit;
  Better better = Better::neither;
  std::string meaning;
  // Its column in the table of cases for people. Empty leaves it out.
  std::string heading{};
  // What grows in proportion to the error and is 0 without one, if not the value itself.
  double (*asError)(double value) = nullptr;
  // It hardly moves when another driver's rounding changes the frames, so it vouches for them.
  bool steady = false;
  // A case that diverged counts as having more of it than any bound.
  bool runsAway = false;

  bool isGated() const { return better != Better::neither; }
};

// What is known of a workload without a device. The reader of scenarios, the journal, the CSV
// files, the gate, the claims and the report all follow from it.
class WorkloadInfo {
 public:
  virtual ~WorkloadInfo() = default;

  std::vector<Option> settings;
  std::vector<SectionOption> sections;
  std::vector<Timer> timers;
  std::vector<Metric> metrics;
  std::vector<Metric> stepMetrics;
  // The column of samples.csv for something that each frame counts, if there is one.
  std::optional<std::string> frameCount;
  // Whether a scenario lists `grids`, on each of which every variant runs. Otherwise a case has
  // noGrid.
  bool takesGrids = false;
  // Whether the gate expects each case to have fingerprints of its outputs.
  bool keepsOutputs = false;
  // Whether its cases are other programs. A round is then one run of the program in the scenario's
  // folder, and the name of a pass may end in a hash of its shader.
  bool runsPrograms = false;
  // The digits that a number in the matrix gives to the name of a variant.
  int digitsInNames = 6;
  // The metric that stands beside each rung of a ladder.
  std::string mainError;
  // What is known of a case that passes its check, as a clause.
  std::string whatPassingShows;
  // What outputs can be held to in place of another variant's, if anything.
  std::string otherReference;
  // Values in the sections, by dotted path, that are columns too. The last part is the name.
  std::vector<std::string> shownPaths;
  // The order of the columns that scripts know. Any that is declared above and not here goes last.
  std::vector<std::string> summaryColumns;
  std::vector<std::string> totalsColumns;
  // Those of trials.csv after `ms`.
  std::vector<std::string> trialColumns;

  // Whether the value at these keys, without the places in lists, is a path relative to the
  // scenario's file.
  virtual bool isPath(const std::vector<std::string>& /*keys*/) const { return false; }
  // Whether it is a word of a command, which is such a path if it starts with ./ or ../.
  virtual bool isCommand(const std::vector<std::string>& /*keys*/) const { return false; }
  // Gives a value to each unset setting whose default depends on the rest of the variant.
  virtual void fillInDefaults(const Scenario& /*scenario*/, Variant& /*variant*/) const {}
  // Whether a combination of the matrix is to be run.
  virtual bool admits(const Node& /*document*/, const Scenario& /*scenario*/,
                      const Variant& /*variant*/) const {
    return true;
  }
  // Variants that differ in this compute different things, so each kind has its own baseline.
  virtual std::string problemOf(const Scenario& /*scenario*/, const Variant& /*variant*/) const {
    return "";
  }
  // Refuses what is wrong with the scenario as a whole.
  virtual void check(const Node& /*document*/, const Scenario& /*scenario*/) const {}
  // The value of --set KEY=TEXT, for a key that has a spelling of its own there.
  virtual std::optional<Json> parseTyped(const std::string& /*key*/,
                                         const std::string& /*text*/) const {
    return std::nullopt;
  }
  // A rough relative cost, from the scenario alone, so that it is the same on every machine.
  virtual double estimatedCost(const Case& /*subject*/) const { return 1; }
  // What is allowed but probably not meant: as far as it shows before a run, and after it.
  virtual std::vector<std::string> warningsOn(const Scenario& /*scenario*/) const { return {}; }
  virtual std::vector<std::string> warningsAfter(const Run& /*run*/) const { return {}; }
  // Tables of its own for the console and the report.
  virtual std::vector<Section> findingsOf(const Run& /*run*/) const { return {}; }

  // Without steps, every frame starts from the same state.
  bool hasSteps() const { return !stepMetrics.empty(); }
  // Whether a timer includes the passes of a stage.
  bool covers(std::string_view timer, std::string_view stage) const;
  // The section that a dotted path leads into, if variants can override it.
  const SectionOption* sectionOfPath(std::string_view path) const;
  std::vector<std::string> settingNames() const;
  Json defaultSettings() const;
  // The names that a claim's `metric` may have.
  std::vector<std::string> claimMetrics() const;
};

// The workload that a scenario document is for. Only the command line knows which there are.
using FindWorkload = std::function<std::shared_ptr<const WorkloadInfo>(const Json& document)>;

// The figures that claims can name whatever the workload. A timer adds NAME_ms, and NAME_share if
// it lies within another.
namespace common_metric {
inline constexpr std::string_view wallMs = "wall_ms";
inline constexpr std::string_view memoryMib = "memory_mib";
// How far a case's frames are from a reference's, at its own grid and at the finest. A scenario of
// format 1 may name these for any workload.
inline constexpr std::string_view frameDistance = "look_error";
inline constexpr std::string_view frameDistanceFinest = "look_error_finest";
inline constexpr std::string_view fp16RateRatio = "fp16_rate_ratio";
// The share of a case's passes that `explain` finds bound by memory.
inline constexpr std::string_view memoryBoundShare = "memory_bound_share";
}  // namespace common_metric

// The entry of this name in a list of timers, metrics or options. Null if there is none.
template <class T>
const T* findNamed(const std::vector<T>& list, std::string_view name) {
  const auto found = std::ranges::find(list, name, &T::name);
  return found == list.end() ? nullptr : &*found;
}

}  // namespace pyro
