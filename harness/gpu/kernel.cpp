#include "gpu/kernel.hpp"

#include <algorithm>
#include <glm/common.hpp>

#include "base/text.hpp"

namespace pyro::gpu {

Sampling Sampling::named(std::string_view name) {
  const auto has = [words = lowercase(name)](const char* word) {
    return words.find(word) != std::string::npos;
  };
  return {has("point") ? Filter::nearest : Filter::linear, has("repeat")   ? Wrap::repeat
                                                           : has("mirror") ? Wrap::mirror
                                                                           : Wrap::clamp};
}

bool Kernel::fits(const Tuning& tuning, const Limits& limits) const {
  const int sharedBytes = sharedBytesPerThread ? sharedBytesPerThread(tuning) : 0;
  return tuning.group.x <= limits.groupSize.x && tuning.group.y <= limits.groupSize.y &&
         tuning.group.z <= limits.groupSize.z && tuning.threads() <= limits.groupInvocations &&
         tuning.threads() * sharedBytes <= limits.sharedBytes;
}

Tuning Kernel::defaultTuning(bool half, const Limits& limits) const {
  Tuning tuning = half ? fp16 : fp32;
  constexpr int largestLeanGroup = 256;
  if (limits.fewRegisters) tuning.cells = glm::min(tuning.cells, leanCells);
  while (!fits(tuning, limits) ||
         (limits.fewRegisters && !space.groups.empty() && tuning.threads() > largestLeanGroup)) {
    glm::ivec3& group = tuning.group;
    int longest = 2;
    if (group.y > group[longest]) longest = 1;
    if (group.x > group[longest]) longest = 0;
    group[longest] /= 2;
  }
  return tuning;
}

bool Kernel::takes(const Tuning& tuning, const Limits& limits) const {
  if (space.groups.empty()) return false;
  const bool knownGroup = std::ranges::count(space.groups, tuning.group) > 0 ||
                          tuning.group == defaultTuning(false, limits).group ||
                          tuning.group == defaultTuning(true, limits).group;
  return knownGroup && std::ranges::count(space.cells, tuning.cells) > 0 && tuning.path >= 0 &&
         tuning.path < space.paths && fits(tuning, limits);
}

std::vector<glm::ivec3> volumeGroups() {
  return {{8, 8, 8},  {8, 4, 4},  {8, 8, 2},  {8, 8, 4},  {16, 4, 1}, {16, 4, 2}, {16, 4, 4},
          {16, 8, 1}, {16, 8, 2}, {16, 2, 4}, {32, 2, 1}, {32, 2, 2}, {32, 4, 1}, {32, 4, 2},
          {32, 4, 4}, {32, 8, 1}, {64, 2, 1}, {64, 2, 2}, {64, 4, 1}, {128, 1, 1}};
}

std::vector<glm::ivec3> cellBlocks() {
  return {{1, 1, 1}, {1, 1, 2}, {1, 2, 1}, {1, 1, 4}, {1, 2, 2}, {2, 1, 2}, {2, 2, 2}, {1, 2, 4}};
}

}  // namespace pyro::gpu
