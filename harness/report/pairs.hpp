// For each claim on the distance between frames, a picture of its two sides next to each other.
#pragma once

#include "record/run.hpp"

namespace pyro {

struct Pair {
  std::string claim;  // its text
  Path file;
  const CaseRecord* left;  // null for the reference
  const CaseRecord* right;
};

// Those of the claims whose cases have frames.
std::vector<Pair> pairsOf(const Run& run);

// Each shows the capture step at which its two sides differ most.
void writePairs(const Run& run);

}  // namespace pyro
