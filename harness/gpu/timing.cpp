#include "gpu/timing.hpp"

#include <set>

#include "base/text.hpp"

namespace pyro::gpu {

void KernelUsage::note(std::string_view statistic, int value) {
  // In the order of NVIDIA's driver, RADV, AMD's own, ANV and NVK, where each has one.
  static const std::set<std::string> ofRegisters{"register count", "vgprs", "numusedvgprs",
                                                 "max live registers", "number of gprs"};
  // RADV's spilled SGPRs are left out, since they go to other registers.
  static const std::set<std::string> ofSpills{"spilled vgprs", "spill count", "spills",
                                              "spills to memory"};
  const std::string name = lowercase(statistic);
  if (ofRegisters.contains(name)) registers = value;
  if (ofSpills.contains(name)) spills = value;
  if (name.starts_with("shared memory") || name.starts_with("workgroup memory") ||
      name == "lds size")
    sharedBytes = value;
}

}  // namespace pyro::gpu
