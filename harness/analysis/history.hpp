#pragma once

// Since when a case has been slower or faster, and why.

#include "record/run.hpp"

namespace pyro {

// What differs across a change. Of several, the first in this order is named as its cause.
enum class Cause { device, scene, settings, driver, code, unknown };
constexpr auto choicesOf(Cause /*tag*/) {
  return std::array{"device", "scene", "settings", "driver", "code", "unknown"};
}

struct Change {
  std::string caseName;
  bool isCreep = false;
  const Run* run = nullptr;
  const Run* since = nullptr;  // the last run before it began
  double percent = 0;          // of the frame
  std::optional<std::string> blamedPass{};
  Cause cause = Cause::unknown;
  std::vector<std::string> differences{};
};

inline constexpr double defaultSmallestChangePercent = 0.5;

// The runs are in order of time, and so are the changes.
std::vector<Change> findHistory(const std::vector<Run>& runs,
                                double smallestPercent = defaultSmallestChangePercent);

}  // namespace pyro
