#pragma once

// Since when a case has been slower or faster, and why.

#include "analysis/case_checks.hpp"
#include "analysis/change_points.hpp"

namespace pyro {

// What differs across a change. Of several, the first in this order is named as its cause.
enum class Cause { device, scene, settings, driver, code, unknown };
constexpr auto choicesOf(Cause /*tag*/) {
  return std::array{"device", "scene", "settings", "driver", "code", "unknown"};
}

struct Difference {
  Cause cause = Cause::unknown;
  std::string text;
  bool redefines = false;  // the case does other work, so its times cannot be compared
};

// Those that concern every case, and those of one case, which include them.
std::vector<Difference> differencesBetween(const RunHeader& old, const RunHeader& now);
std::vector<Difference> differencesBetween(const Measured& before, const Measured& after);

struct Change {
  std::string caseName;
  ChangeKind kind = ChangeKind::step;
  const Run* run = nullptr;
  const Run* since = nullptr;  // the last run before it began
  double percent = 0;          // of the frame
  std::optional<std::string> blamedPass{};
  Cause cause = Cause::unknown;
  std::vector<std::string> differences{};
  bool redefined = false;
  const Run* until = nullptr;  // the first run that has all of it, or the last with two modes
};

inline constexpr double defaultSmallestChangePercent = 0.5;

// Each case that was timed, with the runs in which it was.
std::map<std::string, std::vector<Measured>> timedCasesOf(const std::vector<const Run*>& runs);

// The runs are in order of time, and so are the changes. Each series is searched by itself.
std::vector<Change> findHistory(const std::vector<const Run*>& runs,
                                double smallestPercent = defaultSmallestChangePercent);

}  // namespace pyro
