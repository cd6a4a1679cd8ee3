#include "workload/kernel.hpp"

#include <algorithm>
#include <glm/common.hpp>

#include "base/error.hpp"
#include "shared/params.h"

namespace pyro {
namespace {

// The tuning as the module really runs, if it fixes its group or the cells of a thread.
Tuning adapted(Tuning tuning, const Kernel& kernel, const shader::Module& module,
               const gpu::Limits& limits) {
  const glm::ivec3 fixedGroup = fixedGroupOf(module);
  if (kernel.isUsers && module.interface.ignoresGroups && cellCount(fixedGroup) > 0) return tuning;
  const glm::ivec3 planned = tuning.group;
  for (int axis = 0; axis < 3; ++axis) {
    if (fixedGroup[axis] != 0) tuning.group[axis] = fixedGroup[axis];
    const bool countsCells = std::ranges::any_of(module.interface.constants, [&](const auto& each) {
      return std::cmp_equal(each.id, CONSTANT_CELLS_X + axis);
    });
    if (!countsCells && !kernel.hostPlansGroups) tuning.cells[axis] = 1;
  }
  if (tuning.group == planned) return tuning;
  if (kernel.hostPlansGroups) {
    throw DeviceError(
        "{} fixes its local_size at {}, but its work is laid out for {}; declare local_size_x_id = "
        "0, local_size_y_id = 1 and local_size_z_id = 2",
        module.fileName, gridName(tuning.group), gridName(planned));
  }
  if (!kernel.fits(tuning, limits)) {
    throw DeviceError("{} fixes its local_size at {}, which is more than the device can run",
                      module.fileName, gridName(tuning.group));
  }
  return tuning;
}

}  // namespace

glm::ivec3 fixedGroupOf(const shader::Module& module) {
  const shader::Interface& interface = module.interface;
  glm::ivec3 fixed = interface.group;
  for (uint32_t axis = 0; axis < 3; ++axis) {
    if (interface.groupIds[axis] == axis) fixed[static_cast<int>(axis)] = 0;
  }
  // A size that is stated after including lib/kernel.glsl only becomes the default of its
  // constants, and counts as fixed.
  return interface.group == glm::max(fixed, 1) ? fixed : interface.group;
}

frame::Dispatch dispatchOf(Launch launch, const shader::Module& module, const gpu::Limits& limits) {
  const Kernel& kernel = *launch.kernel;
  const Tuning tuning = adapted(
      launch.tuning ? *launch.tuning : kernel.defaultTuning(false, limits), kernel, module, limits);
  frame::Dispatch dispatch{.name = kernel.name,
                           .module = &module,
                           .constants = std::move(launch.constants),
                           .bindings = std::move(launch.bindings),
                           .pushed = std::move(launch.params.bytes),
                           .groups = groupsFor(launch.work, kernel.coveredBy(tuning)),
                           .groupCounts = launch.groupCounts,
                           .bytes = launch.bytes};
  dispatch.constants.set(CONSTANT_PATH, tuning.path);
  for (uint32_t axis = 0; axis < 3; ++axis) {
    dispatch.constants.set(axis, tuning.group[static_cast<int>(axis)]);
    dispatch.constants.set(CONSTANT_CELLS_X + axis, tuning.cells[static_cast<int>(axis)]);
  }
  // A side of the group under any other id than 0, 1 and 2 keeps its default.
  for (uint32_t axis = 0; axis < 3; ++axis) {
    if (const auto id = module.interface.groupIds[axis]; id && id != axis)
      dispatch.constants.set(*id, module.interface.group[static_cast<int>(axis)]);
  }
  if (const glm::ivec3 fixed = fixedGroupOf(module); cellCount(fixed) > 0 && fixed != tuning.group)
    dispatch.groupSize = tuning.group;
  return dispatch;
}

bool Kernel::fits(const Tuning& tuning, const gpu::Limits& limits) const {
  const int sharedBytes = sharedBytesPerThread ? sharedBytesPerThread(tuning) : 0;
  return tuning.group.x <= limits.groupSize.x && tuning.group.y <= limits.groupSize.y &&
         tuning.group.z <= limits.groupSize.z && tuning.threads() <= limits.groupInvocations &&
         tuning.threads() * sharedBytes <= limits.sharedBytes;
}

Tuning Kernel::defaultTuning(bool half, const gpu::Limits& limits) const {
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

bool Kernel::takes(const Tuning& tuning, const gpu::Limits& limits) const {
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

}  // namespace pyro
