#include "explosion/pressure/direct.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pyro::explosion {
namespace {

constexpr int bytesOfAValue = sizeof(glm::vec4);

// A group's x counts its lines. It is halved where so many do not fit.
Kernel transformKernel(const std::string& shader, const char* suffix, Grid group) {
  return {.name = shader + suffix,
          .shader = shader,
          .fp32 = {group},
          .space = {{{2, 32, 1},
                     {2, 64, 1},
                     {4, 16, 1},
                     {4, 32, 1},
                     {4, 64, 1},
                     {8, 8, 1},
                     {8, 16, 1},
                     {8, 32, 1},
                     {16, 16, 1}}},
          .coverage = [](const Tuning& tuning) { return glm::ivec3(tuning.group.x, 1, 1); },
          .hostPlansGroups = true};
}

struct TransformKernels {
  TransformKernels(const char* suffix, Grid group)
      : toModes(transformKernel("to_modes", suffix, group)),
        divideModes(transformKernel("divide_modes", suffix, group)),
        fromModes(transformKernel("from_modes", suffix, group)) {}

  Kernel toModes;
  Kernel divideModes;
  Kernel fromModes;
};

// A coarse level cannot fill a GPU, so it has tunings of its own.
const TransformKernels fineTransforms("", {8, 32, 1});
const TransformKernels coarseTransforms("_coarse", {4, 64, 1});

// The stages of kernels/lib/fourier.glsl, in order.
struct Radices {
  std::vector<int> small;
  std::vector<int> primes;
};

Radices radicesOf(int length) {
  Radices radices;
  const auto take = [&](std::vector<int>& list, int radix, int most) {
    for (int i = 0; i < most && length % radix == 0; ++i, length /= radix) list.push_back(radix);
  };
  for (const auto& [radix, most] : {std::pair(8, 3), {4, 1}, {2, 1}, {3, 4}, {5, 4}, {7, 4}})
    take(radices.small, radix, most);
  for (int prime = 3; length > 1; prime += 2) take(radices.primes, prime, length);
  return radices;
}

int shuffledPlace(int frequency, int length, const Radices& radices) {
  int place = 0;
  for (const std::vector<int>& list : {radices.small, radices.primes}) {
    for (const int radix : list) {
      length /= radix;
      place += frequency % radix * length;
      frequency /= radix;
    }
  }
  return place;
}

bool endsDiffer(Walls walls, int axis) {
  return walls.has(2 * axis) != walls.has(2 * axis + 1);
}

void appendEntries(Grid grid, Walls walls, int axis, std::vector<kernels::AxisEntry>& entries) {
  const int length = grid[axis];
  const auto turn = [&](double halfTurnsTimesLength) {
    const double angle = std::numbers::pi * halfTurnsTimesLength / length;
    return glm::dvec2(std::cos(angle), -std::sin(angle));
  };
  const bool startsOpen = !walls.has(2 * axis);
  const double shift = endsDiffer(walls, axis) ? 0.5 : 0;
  // What the three transforms and their transposes multiply by.
  const double gain = 8 * static_cast<double>(cellCount(grid));
  const Radices radices = radicesOf(length);
  for (int i = 0; i < length; ++i) {
    const bool odd = i % 2 == 1;
    const int place = odd ? length - 1 - i / 2 : i / 2;
    const double sign = odd && startsOpen != endsDiffer(walls, axis) ? -1 : 1;
    const glm::dvec2 phase = turn((i + shift) / 2);
    entries.push_back(
        {.root = turn(2 * i),
         .cellFactor = sign * turn(2 * shift * place),
         .modeFactor = phase,
         .eigenvalue = static_cast<float>(-4 * gain * std::pow(startsOpen ? phase.x : phase.y, 2)),
         .place = shuffledPlace(i, length, radices)});
  }
}

class Direct : public Method {
 public:
  Direct(gpu::Arena& arena, Grid grid, Walls walls, const Settings& settings) {
    std::vector<kernels::AxisEntry> entries;
    for (int axis = 0; axis < 3; ++axis) appendEntries(grid, walls, axis, entries);
    entries_ = arena.bufferOf(std::as_bytes(std::span(entries)));
    if (settings.halfPressure()) ownModes_.emplace(arena, grid, Settings{});
  }

  bool takesGuess() const override { return false; }

  void iterate(const Launcher& launch, System& system) override {
    const Array& modes = ownModes_ ? *ownModes_ : system.pressure;
    const auto& [toModes, divideModes, fromModes] =
        system.depth == 0 ? fineTransforms : coarseTransforms;
    const Launcher inFp32 = launch.forSolverIn(Precision::fp32);
    transform(launch, toModes, system, 1, system.rhs, modes);
    transform(inFp32, toModes, system, 2, modes, modes);
    transform(inFp32, divideModes, system, 0, modes, modes);
    transform(inFp32, fromModes, system, 2, modes, modes);
    transform(launch, fromModes, system, 1, system.pressure, modes);
  }

 private:
  void transform(const Launcher& launch, const Kernel& kernel, const System& system, int axis,
                 const Array& cells, const Array& modes) const {
    const Grid grid = system.level().size;
    kernels::TransformParams params{.size = grid,
                                    .axis = axis,
                                    .firstEntry = {0, grid.x, grid.x + grid.y},
                                    .isShifted = endsDiffer(system.domain->walls(), axis),
                                    .primes = glm::ivec4(1)};
    std::ranges::copy(radicesOf(grid[axis]).primes, &params.primes.x);

    Tuning tuning = launch.tuningOf(kernel);
    while (tuning.group.x * grid[axis] * bytesOfAValue > launch.limits().sharedBytes) {
      tuning.group.x /= 2;
      tuning.group.y = std::min(2 * tuning.group.y, launch.limits().groupSize.y);
    }
    const int lines = axis == 0 ? groupsFor(grid.y, 4) : 2 * cells.runExtent().x;
    // At the end of a V-cycle, it counts as one of the coarse levels.
    if (system.depth == 0) launch.stream().setLabel(stage::pressure, kernel.name);
    launch({.kernel = &kernel,
            .work = {lines, axis == 2 ? grid.y : grid.z, 1},
            .bindings = {entries_, system.domain->faces(), cells, modes},
            .params = params,
            .bytes = cells.bytes() + modes.bytes(),
            .constants = shader::Constants().with(CONSTANT_CAPACITY, grid[axis]),
            .tuning = tuning});
  }

  frame::Buffer entries_;
  // FP16 is too coarse for them. An FP32 pressure holds them itself.
  std::optional<Array> ownModes_;
};

}  // namespace

std::unique_ptr<Method> makeDirect(gpu::Arena& arena, const Domain& domain,
                                   const Settings& settings, size_t depth) {
  return std::make_unique<Direct>(arena, domain.levels()[depth].size, domain.walls(), settings);
}

int longestDirectSide(const gpu::Limits& limits) {
  // Past this, a length may have more factors than the kernels provide for.
  constexpr int longestFactored = 2048;
  return std::min(limits.sharedBytes / bytesOfAValue, longestFactored);
}

int largestPrimeFactor(int length) {
  const auto [small, primes] = radicesOf(length);
  if (!primes.empty() && primes.back() > 3) return primes.back();
  return small.empty() || small.back() % 2 == 0 ? 2 : small.back();
}

}  // namespace pyro::explosion
