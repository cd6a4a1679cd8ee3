#include "explosion/pressure/domain.hpp"

namespace pyro::explosion {
namespace {

const Kernel markFaces{.name = "mark_faces", .space = {volumeGroups()}};
const Kernel findStrays{.name = "find_strays", .space = {volumeGroups()}};
const Kernel coarsenFaces{.name = "coarsen_faces", .space = {volumeGroups()}};

uint64_t faceBytes(const kernels::Level& level) {
  return static_cast<uint64_t>(kernels::quadCount(level)) * 4;
}

}  // namespace

Domain::Domain(gpu::Arena& arena, Grid grid, Walls walls, const SolidsPlan& solids, Solver solver)
    : levels_{kernels::makeLevel(grid, glm::vec3(1), walls.faces, 0)},
      solids_(solids.present),
      withStrays_(solids_ && solver == Solver::mgpcg),
      regions_(arena, grid, walls, solids) {
  // Past this size the kernels' 32-bit indices would overflow; no device holds such a grid.
  const bool indexable = cellCount(grid) < (uint64_t{1} << 32U);
  uint64_t allFaceBytes = indexable ? faceBytes(levels_.front()) : cellCount(grid);
  while (indexable && !kernels::isCoarsest(levels_.back())) {
    levels_.push_back(kernels::coarser(levels_.back()));
    allFaceBytes += faceBytes(levels_.back());
  }
  solidWords_ = arena.buffer(solids_ ? SolidBits::wordCount(grid) * 4 : 0);
  faces_ = arena.buffer(solids_ ? allFaceBytes : 0);
  strays_ = arena.buffer(withStrays_ && levels_.size() > 1 ? faceBytes(levels_[1]) : 0);
}

void Domain::updateFaces(const Launcher& launch) const {
  const kernels::Level& finest = levels_.front();
  launch({&markFaces,
          {finest.quadsPerRow, finest.size.y, finest.size.z},
          {solidWords_, faces_},
          kernels::SolverParams{finest},
          solidWords_.bytes + faceBytes(finest)});
  for (size_t i = 1; i < levels_.size(); ++i) {
    const kernels::Level& coarse = levels_[i];
    const auto derive = [&](const Kernel& kernel) {
      launch({&kernel,
              {2 * coarse.quadsPerRow, coarse.size.y, coarse.size.z},
              {faces_, strays_},
              kernels::SolverParams{levels_[i - 1]},
              faceBytes(levels_[i - 1]) + faceBytes(coarse),
              shader::Constants().with(SWITCH_SYMMETRIC, withStrays_)});
    };
    if (withStrays_) derive(findStrays);
    derive(coarsenFaces);
  }
}

void Domain::update(const Launcher& launch) const {
  if (solids_) updateFaces(launch);
  regions_.find(launch, solidWords_);
}

void Domain::initialize(const Launcher& launch) {
  update(launch);
  regions_.survey(launch.stream());
}

void Domain::setSolids(const Launcher& launch, const SolidBits& solids) {
  if (solids_) gpu::upload(launch.stream(), solidWords_, solids.words);
  initialize(launch);
}

SolidBits Domain::solids(gpu::Stream& stream) const {
  SolidBits bits(grid());
  if (solids_) bits.words = gpu::download<uint32_t>(stream, solidWords_, bits.words.size());
  return bits;
}

}  // namespace pyro::explosion
