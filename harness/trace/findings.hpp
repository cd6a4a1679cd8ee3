// What the instrumented shaders of a frame have shown.
#pragma once

#include "shader/fault_kind.hpp"
#include "shader/instrument.hpp"

namespace pyro::trace {

struct Fault {
  std::string pass;
  shader::Place place;
  shader::FaultKind kind;
  std::string deed;  // such as "writes y out of bounds"

  std::string describe() const {
    return place.file + ":" + std::to_string(place.line) + " " + deed;
  }
};

struct Mean {
  double sum = 0;
  double weight = 0;

  void add(double value, double count) {
    sum += value * count;
    weight += count;
  }
  std::optional<double> value() const {
    return weight > 0 ? std::optional(sum / weight) : std::nullopt;
  }
};

// Of a line or of a pass, in a whole frame. A request is one access by the lanes that act together.
struct Counts {
  double executions = 0;
  double flops = 0;
  double bytesRead = 0;
  double bytesWritten = 0;
  double samples = 0;
  // These three come from the groups that were traced, and are missing where none of those ran.
  Mean sectorsPerRequest;
  Mean bankWays;
  Mean activeLanes;

  // The rest is the load on each part of the device.
  double movedBytes = 0;  // in whole sectors
  double floatSlots = 0;  // with the lanes that idle; see shader::Work
  double otherSlots = 0;
  // In trilinear samples of texels with up to 8 bytes, and of wider ones.
  double narrowSamples = 0;
  double wideSamples = 0;
  double bankCycles = 0;  // In each, every bank of shared memory can serve one word.

  Counts& operator+=(const Counts& other);
};

struct PassCounts {
  std::map<shader::Place, Counts> lines;
  // The bytes that must pass through memory, if caches serve all that a dispatch touches twice.
  double touchedBytes = 0;
  double dispatches = 0;
  double threads = 0;  // of all of them
  // Of the instructions, since they are estimated from a sample of the groups.
  double instructions = 0;
  double variance = 0;

  Counts total() const;
  // Half of the 95% interval of its counts, as a share of them.
  double error() const;
};

struct Findings {
  std::map<std::string, PassCounts> passes;
  std::vector<Fault> faults;
  std::set<std::string> gaps;
  std::map<std::string, std::string> listings;  // See shader::listingsOf().
};

}  // namespace pyro::trace
