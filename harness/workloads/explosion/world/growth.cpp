// How a world's pools of blocks keep up with its smoke.

#include <cmath>

#include "explosion/world/world.hpp"

namespace pyro::explosion {
namespace {

// In hundredths, rounded up.
double shareOf(int count, const BlockPool& pool) {
  return std::ceil(100.0 * count / pool.total()) / 100;
}

}  // namespace

void World::placeBlocks(BlockPool& pool) {
  pool.flipTable();
  pool.place(launch);
  if (const auto known = pool.countAtStep.find(step);
      isRehearsed && known != pool.countAtStep.end()) {
    pool.activeCount = known->second;
    return;
  }
  kernels::BlockCensus census = pool.census(launch.stream());
  // Some room stays spare, since kernels of another shape may round differently.
  if (pool.canGrow() && census.mostWanted + census.mostWanted / 50 > pool.capacity()) {
    grow(pool, census.mostWanted);
    pool.place(launch);
    census = pool.census(launch.stream());
  }
  if (census.mostWanted > pool.capacity()) requireRoomIn(pool);
  pool.countAtStep[step] = pool.activeCount = census.count;
}

void World::requireRoom() const {
  for (const auto& [on, pool] : pools_) requireRoomIn(pool);
  if (levels) requireRoomIn(levels->pool());
}

void World::requireRoomIn(const BlockPool& pool) const {
  const int wanted = pool.census(launch.stream()).mostWanted;
  if (wanted <= pool.capacity()) return;
  throw PoolFull(
      "the {} is full at step {}: it has room for {} and needs {}; {}",
      levels && &pool == &levels->pool() ? "velocity's pool of blocks" : "pool of blocks", step,
      pool.capacity(), wanted,
      pool.canGrow()
          ? "the device has no memory for more, so take a smaller grid, FP16, a coarser "
            "velocity_grid or shadow, or a higher sparse_threshold"
          : fmt::format("raise pool_share to {} or more for this step alone, or leave it out so "
                        "that the pool grows",
                        shareOf(wanted, pool)));
}

void World::grow(BlockPool& pool, int wanted) {
  const bool hasArrays = levels && &pool == &levels->pool();
  std::vector<const Field*> fields;
  uint64_t bytesOfASlot = 0;
  for (const auto& [name, stored] : stored_) {
    const Field& field = fieldNamed(name);
    if (atlasOf(field) != &pool || !field.within.empty()) continue;
    fields.push_back(&field);
    bytesOfASlot += cellCount(Grid(pool.texelsOfASlot())) * stored.image.format.texelBytes() *
                    (stored.other.resource ? 2 : 1);
  }
  const uint64_t arrayBytesOfASlot =
      hasArrays
          ? cellCount(Grid(FLOW_CELLS)) * fieldNamed("rhs").format(setup.settings).texelBytes()
          : 0;
  const auto slotsFor = [&](int count) {
    return cellCount(pool.atlasFor(count) / pool.texelsOfASlot());
  };
  const auto addedBytes = [&](int count) {
    return (slotsFor(count) - cellCount(pool.slots())) *
           (bytesOfASlot + arraysInLevels * arrayBytesOfASlot);
  };
  const gpu::Limits& limits = launch.limits();
  const auto fits = [&](int count) {
    return addedBytes(count) <= launch.device().freeMemory() &&
           pool.atlasFor(count).z <= limits.imageSide &&
           slotsFor(count) * arrayBytesOfASlot <=
               std::min(limits.bufferRange, limits.allocationBytes);
  };
  // Growing is slow, so it takes more than is needed where it can.
  const int count =
      fits(wanted + wanted / 8) ? wanted + wanted / 8 : std::max(wanted, pool.capacity());
  if (!fits(count) || addedBytes(count) == 0) return;
  grownBytes += addedBytes(count);
  pool.setRoomFor(count);
  pool.upload(launch.stream());
  growImages(pool, fields);
  if (!hasArrays) return;
  levels->upload(launch.stream());
  solver.makeRoom(arena_);
}

void World::growImages(const BlockPool& pool, std::vector<const Field*> fields) {
  // All that need not be kept goes first, so that the copy takes no more than the grown pool will.
  for (const Field* field : fields) {
    const Stored& stored = stored_.at(field->name);
    if (stored.other.resource) arena_.release(stored.other);
    if (field->role != Field::Role::state) arena_.release(stored.image);
  }
  std::ranges::stable_sort(fields, {}, &Field::role);
  for (const Field* field : fields) {
    Stored& stored = stored_.at(field->name);
    const frame::Image old =
        std::exchange(stored.image, arena_.image(pool.atlas(), stored.image.format));
    if (field->role == Field::Role::state) {
      copyField(launch, old, stored.image);
      arena_.release(old);
    }
    if (stored.other.resource) stored.other = arena_.image(pool.atlas(), stored.image.format);
  }
  for (auto& [name, stored] : stored_) {
    const Field& field = fieldNamed(name);
    if (atlasOf(field) == &pool && !field.within.empty()) stored.image = image(field.within);
  }
  fillAirSlots();
}

void World::fillAirSlots() {
  const glm::vec4 air(0, setup.scene.initial.oxygen, 0, 0);
  for (const auto& [name, stored] : stored_) {
    // In the fields of one channel, and in those of an adaptive velocity, air is 0.
    if (!poolOf(name) || stored.image.format.channels == 1) continue;
    for (const frame::Image& atlas : {stored.image, stored.other}) {
      if (atlas.resource) fillField(launch, atlas, air, Grid(BLOCK_TEXELS));
    }
  }
}

}  // namespace pyro::explosion
