// What a run keeps of the arrays that a case computes, and what follows from setting the cases of a
// run beside one another.
#pragma once

#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "scenario/workload_info.hpp"

namespace pyro {

struct OutputRecord {
  std::string name;
  std::vector<size_t> shape{};

  // The variant that it was held to, which may be its own. It is empty for a file.
  std::string reference{};
  bool matches = true;
  // If it does not match, a few sums of its errors. Outputs that are wrong alike have alike sums.
  std::vector<double> deviation{};

  // These are for comparing runs. A case that fails its check has none of them.
  std::string hash{};
  std::string fingerprint{};  // the name of its file
  bool isExact = false;       // no rounding is allowed
  bool isSorted = false;      // its items may come in any order

  size_t count() const {
    return std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies());
  }
};

const Codec<OutputRecord>& outputRecordCodec();

// "y[3, 14]", for an index that counts through the whole array.
std::string nameElement(const std::string& array, const std::vector<size_t>& shape, size_t index);
// With the digits that tell FP32 numbers or integers apart.
std::string valueText(double value);

// A variant that is only held to another passes no surer than that one is right. This returns, by
// variant, why a pass proves nothing: the variant was held to nothing but itself, or more variants
// agree on another result than on its own. Those that agree on the other result are told so too.
std::map<std::string, std::string> doubtsOnReferences(
    const codec::Named<std::vector<OutputRecord>>& outputsByVariant, const WorkloadInfo& workload);

}  // namespace pyro
