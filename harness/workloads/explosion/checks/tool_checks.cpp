// The kernels with which the harness itself copies and measures.

#include <glm/geometric.hpp>
#include <glm/mat3x4.hpp>
#include <glm/trigonometric.hpp>
#include <numbers>
#include <numeric>

#include "explosion/checks/checks.hpp"
#include "explosion/checks/seeded.hpp"
#include "explosion/reference/errors.hpp"
#include "explosion/sim/meter.hpp"

namespace pyro::explosion {
namespace {

using reference::Samples;
using reference::samplesOf;
using reference::State;
using reference::Vec4;

// Each of the figures over what it should be.
Measurement againstOne(const Samples& ratios, double bound) {
  return {reference::worstError(ratios, Samples(ratios.size(), 1)), bound};
}

double worstOfFields(const State& actual, const State& expected) {
  double error = reference::worstError(samplesOf(actual.velocity), samplesOf(expected.velocity));
  for (int channel = 0; channel < 4; ++channel) {
    error = std::max(error, reference::worstError(samplesOf(actual.scalars, channel),
                                                  samplesOf(expected.scalars, channel)));
  }
  return error;
}

Measurement checkInitialState(Checker& checker, const Setup& setup) {
  return {worstOfFields(downloadFields(*simulationFor(checker, setup)), State(setup)),
          roundingError(setup.settings.halfFields())};
}

// From the setup's precision and layout through a snapshot into another simulation of the same.
Measurement checkSnapshot(Checker& checker, const Setup& setup) {
  const auto source = simulationFor(checker, setup);
  const auto target = simulationFor(checker, setup);
  const State expected = seed(*source, 4);
  gpu::Arena arena(checker.device());
  Snapshot snapshot(arena, setup);
  checker.forgetKernels();
  snapshot.save(source->world());
  snapshot.restore(target->world());
  State actual = downloadFields(*target);
  download(*target, "pressure", actual);
  return {std::max(worstOfFields(actual, expected),
                   reference::worstError(actual.pressure.values, expected.pressure.values)),
          0};
}

Measurement checkTotals(Checker& checker, const Setup& setup) {
  const auto simulation = simulationFor(checker, setup);
  State state = seed(*simulation, 5);
  // Above some height the soot is too thin to count as the cloud.
  forEachCell(setup.grid,
              [&](Cell cell) { state.scalars[cell][reference::density] /= cell.y > 11 ? 32 : 1; });
  upload(*simulation, state);
  download(*simulation, "scalars", state);
  gpu::Arena arena(checker.device());
  const Meter meter(arena, setup.grid);
  checker.forgetKernels();
  FieldTotals expected;
  const double volume = std::pow(state.cellSize(), 3);
  forEachCell(setup.grid, [&](Cell cell) {
    const double speed = glm::length(state.velocity[cell]);
    expected.soot += volume * state.scalars[cell][reference::density];
    expected.heat += volume * state.scalars[cell][reference::temperature];
    expected.kineticEnergy += volume * speed * speed / 2;
    expected.peakSpeed = std::max(expected.peakSpeed, speed);
    if (state.scalars[cell][reference::density] > 0.05)
      expected.cloudHeight = std::max(expected.cloudHeight, (cell.y + 1) * state.cellSize());
  });
  const FieldTotals actual = meter.totals(simulation->world());
  Samples ratios{actual.soot / expected.soot,
                 actual.heat / expected.heat,
                 actual.kineticEnergy / expected.kineticEnergy,
                 actual.peakSpeed / expected.peakSpeed,
                 actual.cloudHeight / expected.cloudHeight,
                 actual.fault ? 0.0 : 1.0};
  // One bad value in any channel is a fault.
  const double bad = setup.settings.halfFields() ? -largestHalf : std::nan("");
  for (int channel = 0; channel < 7; ++channel) {
    State damaged = state;
    (channel < 4 ? damaged.scalars[setup.grid - 1][channel]
                 : damaged.velocity[Cell(0)][channel - 4]) = bad;
    upload(*simulation, damaged);
    ratios.push_back(meter.totals(simulation->world()).fault ? 1 : 0);
  }
  return againstOne(ratios, roundingError(false));
}

// The gradient as the projection takes it.
Samples gradientOf(State state) {
  state.velocity = Volume<Vec3>(state.setup.grid, Vec3(0));
  applyOnCpu(state, "gradient");
  return samplesOf(state.velocity);
}

Measurement checkErrors(Checker& checker, const Setup& setup) {
  const auto simulation = simulationFor(checker, setup);
  gpu::Arena arena(checker.device());
  const Meter meter(arena, setup.grid);
  Snapshot first(arena, setup);
  Snapshot second(arena, setup);
  const State expected = seed(*simulation, 6);
  first.save(simulation->world());
  const State actual = seed(*simulation, 7);
  second.save(simulation->world());
  checker.forgetKernels();
  const World& world = simulation->world();
  return againstOne(
      {meter.fieldError(world, first) / reference::stateError(actual, expected),
       meter.projectionError(world, second.image("pressure"), first.image("pressure")) /
           reference::relativeError(gradientOf(actual), gradientOf(expected))},
      roundingError(false));
}

// One cell after another is made to differ: the first, one inside, and the last, whose tile is cut
// short by the box.
Measurement checkWorstTile(Checker& checker, const Setup& setup) {
  const auto simulation = simulationFor(checker, setup);
  gpu::Arena arena(checker.device());
  const Meter meter(arena, setup.grid);
  Snapshot snapshot(arena, setup);
  const State before = seed(*simulation, 6);
  snapshot.save(simulation->world());
  checker.forgetKernels();
  Samples ratios;
  for (const Cell cell : {Cell(0), Cell(13, 6, 7), Cell(7, 3, 11), setup.grid - 1}) {
    State changed = before;
    changed.scalars[cell] += Vec4(1, 2, 3000, 4);
    upload(*simulation, changed);
    download(*simulation, "scalars", changed);
    const Grid tile = glm::min(setup.grid - cell / TILE_SIDE * TILE_SIDE, TILE_SIDE);
    const Vec4 found = meter.worstTile(simulation->world(), snapshot, "scalars") *
                       static_cast<double>(cellCount(tile)) /
                       (changed.scalars[cell] - before.scalars[cell]);
    ratios.insert(ratios.end(), {found.x, found.y, found.z, found.w});
  }
  return againstOne(ratios, roundingError(false));
}

Measurement checkWaves(Checker& checker, const Setup& setup) {
  const auto simulation = simulationFor(checker, setup);
  State expected = seed(*simulation, 8);
  checker.forgetKernels();
  const kernels::WaveParams waves = wavesOf({1, 2, 3, 4}, {0.5, 1, 2, 3}, 0.2F);
  const World& world = simulation->world();
  fillWaves(world.launch, world.image("scalars"), waves.means, waves.amplitudes, 0.2F);
  forEachCell(setup.grid, [&](Cell cell) {
    const Vec4 turns =
        Vec4(waves.phases) +
        glm::dmat3x4(waves.turnsAlongX, waves.turnsAlongY, waves.turnsAlongZ) * Vec3(cell);
    expected.scalars[cell] =
        Vec4(waves.means) + Vec4(waves.amplitudes) * glm::sin(2 * std::numbers::pi * turns);
  });
  // Vulkan allows a sine this error, and an FP16 store may truncate.
  constexpr double errorOfSine = 0x1p-11;
  return {worstOfFields(downloadFields(*simulation), expected),
          errorOfSine + 2 * roundingError(setup.settings.halfFields())};
}

Measurement checkDisturbance(Checker& checker, const Setup& setup) {
  constexpr double amplitude = 0.25;
  const auto simulation = simulationFor(checker, setup);
  State expected = seed(*simulation, 8);
  checker.forgetKernels();
  disturbField(simulation->world().launch, simulation->world().image("scalars"), amplitude, 3);
  forEachCell(setup.grid, [&](Cell cell) {
    expected.scalars[cell] *= 1.0 + amplitude * reference::latticeValues(cell, 3);
  });
  return {worstOfFields(downloadFields(*simulation), expected), roundingError(false)};
}

// Runs a kernel that belongs to no simulation.
void launchAlone(Checker& checker, const Launch& launch, std::string_view tag = "") {
  gpu::Device& device = checker.device();
  device.stream().run(dispatchOf(launch, device.shaders().find(launch.kernel->shader, {tag}),
                                 device.info().limits));
}

// What one thread of a probe stores. That goes to the binding after its input, if it has one.
Samples resultOfProbe(Checker& checker, Launch dispatch, const char* name) {
  const Kernel kernel{.name = name, .fp32 = {.group = {1, 1, 1}}};
  gpu::Arena arena(checker.device());
  const frame::Buffer sink = arena.buffer(sizeof(glm::vec4));
  gpu::upload(checker.device().stream(), sink, std::vector<float>(4));
  dispatch.kernel = &kernel;
  dispatch.bindings[dispatch.bindings.at({}).isEmpty() ? 0 : 1] = sink;
  launchAlone(checker, dispatch, "f32");
  const auto values = gpu::download<float>(checker.device().stream(), sink, 4);
  return {values.begin(), values.end()};
}

// A probe stores its result only if its `sum` is over a limit. This gives the result with a limit
// just below that, and NaN if it also stores with a limit just above.
Samples resultAtLimit(Checker& checker, Launch dispatch, kernels::ProbeParams params,
                      const char* name, double sum) {
  const auto withLimit = [&](double limit) {
    params.value = static_cast<float>(limit);
    dispatch.params = params;
    return resultOfProbe(checker, dispatch, name);
  };
  return withLimit(sum + 0.5) == Samples(4) ? withLimit(sum - 0.5) : Samples(4, std::nan(""));
}

Measurement checkArithmeticProbe(Checker& checker, const Setup& /*setup*/) {
  constexpr int repeats = 3;
  Vec4 a(0.1, 0.2, 0.3, 0.4);
  Vec4 b = a * a;
  for (int i = 0; i < 32 * repeats; ++i) b -= (a += b / 4.0) / 4.0;
  const Samples actual =
      resultAtLimit(checker, {}, {{}, repeats}, "arithmetic", glm::dot(a + b, Vec4(1)));
  return {reference::worstError(actual, {a.x, a.y, a.z, a.w}), 4 * roundingError(false)};
}

Measurement checkSharedReadsProbe(Checker& checker, const Setup& /*setup*/) {
  constexpr int repeats = 3;
  Vec4 sums(0);
  for (int start = 0; start < repeats; ++start) {
    for (int k = 0; k < 32; ++k) sums[k % 4] += 1.0 / (start + 32 * k + 1);
  }
  const Samples actual =
      resultAtLimit(checker, {}, {{}, repeats}, "shared_reads", glm::dot(sums, Vec4(1)));
  return {reference::worstError(actual, {sums.x, sums.y, sums.z, sums.w}),
          4 * roundingError(false)};
}

Measurement checkTrilinearProbe(Checker& checker, const Setup& setup) {
  constexpr int samples = 128;
  const auto simulation = simulationFor(checker, setup);
  const State state = seed(*simulation, 9);
  checker.forgetKernels();
  Vec4 sum(0);
  for (int i = 0; i < samples; ++i)
    sum += reference::sample(state.scalars, 0.8 + i * 1e-4 * Vec3(setup.grid));
  const Samples actual =
      resultAtLimit(checker, {.bindings = {simulation->world().image("scalars")}},
                    {setup.grid, samples}, "trilinear", sum.x);
  return againstOne({actual[0] / sum.x, actual[1] / sum.y, actual[2] / sum.z, actual[3] / sum.w},
                    checker.filterError() / 2 + roundingError(true));
}

// Each thread in turn is the only one whose numbers are over the limit.
Measurement checkEvictionProbe(Checker& checker, const Setup& /*setup*/) {
  constexpr Grid size{3, 2, 1};
  std::vector<uint32_t> words(4 * cellCount(size));
  std::iota(words.begin(), words.end(), 0);
  const Samples largest(words.end() - 4, words.end());
  gpu::Arena arena(checker.device());
  const frame::Buffer source = arena.buffer(4 * words.size());
  Samples actual;
  Samples expected;
  for (size_t turn = 0; turn < cellCount(size); ++turn) {
    std::rotate(words.begin(), words.begin() + 4, words.end());
    gpu::upload(checker.device().stream(), source, words);
    const Samples found =
        resultAtLimit(checker, {.work = size, .bindings = {source}}, {size}, "evict_cache",
                      std::accumulate(largest.begin(), largest.end(), 0.0));
    actual.insert(actual.end(), found.begin(), found.end());
    expected.insert(expected.end(), largest.begin(), largest.end());
  }
  return {reference::worstError(actual, expected), 0};
}

// It fills a buffer with noise, and copies it.
Measurement checkCopyProbe(Checker& checker, const Setup& /*setup*/) {
  static const Kernel kernel{.name = "copy_buffer"};
  constexpr Grid size{50, 7, 1};
  const size_t words = 4 * cellCount(size);
  gpu::Stream& stream = checker.device().stream();
  gpu::Arena arena(checker.device());
  const frame::Buffer first = arena.buffer(4 * words);
  const frame::Buffer second = arena.buffer(4 * words);
  launchAlone(checker, {&kernel, size, {second, first}, kernels::ProbeParams{size, 0}});
  const auto noise = gpu::download<uint32_t>(stream, first, words);
  const std::vector<uint32_t> source(noise.rbegin(), noise.rend());
  gpu::upload(stream, first, source);
  launchAlone(checker, {&kernel, size, {first, second}, kernels::ProbeParams{size, 1}});
  bool right = gpu::download<uint32_t>(stream, second, words) == source;
  for (uint32_t i = 0; i < words; ++i) right = right && noise[i] == i * 0x9E3779B9U;
  return {right ? 0.0 : 1.0, 0};
}

// With a step ten times as large its values are exact in FP16, however the device rounds.
Measurement checkRoundingProbe(Checker& checker, const Setup& setup) {
  static const Kernel kernel{.name = "probe_rounding", .fp32 = {.group = {1, 1, 1}}};
  constexpr double step = 0x1p-10;
  const bool packed = setup.settings.solverImpl == SolverImpl::tuned;
  gpu::Stream& stream = checker.device().stream();
  gpu::Arena arena(checker.device());
  const frame::Image image = arena.image(Grid(1), {4, NumberType::float16});
  const frame::Buffer buffer = arena.buffer(8);
  launchAlone(checker,
              {.kernel = &kernel,
               .bindings = {packed ? frame::Binding(buffer) : frame::Binding(image)},
               .params = kernels::ProbeParams{.value = 10 * step}},
              packed ? "packed" : "image");
  std::vector<float> values = gpu::downloadFloats(stream, image);
  if (packed)
    std::ranges::transform(gpu::download<uint16_t>(stream, buffer, 4), values.begin(), fromHalf);
  return {reference::worstError({values.begin(), values.end()},
                                {1 + 9 * step, 1 + step, -1 - 9 * step, -1 - step}),
          0};
}

}  // namespace

std::vector<Check> toolChecks() {
  std::vector<Check> checks;
  for (const Precision precision : {Precision::fp32, Precision::fp16}) {
    const auto add = [&](const std::string& name, Measurement (*measure)(Checker&, const Setup&),
                         SolverImpl impl = SolverImpl::tuned) {
      Setup setup = seededSetup(
          {.precision = precision, .solver = Solver::rbgs, .solverImpl = impl}, {0b100110}, true);
      // Longer than a reduction's groups reach along x and z.
      setup.grid = {35, 18, 67};
      checks.push_back({"tools/" + nameOf(precision), name, precision,
                        [=](Checker& checker) { return measure(checker, setup); }});
    };
    add("initial-state", checkInitialState);
    add("snapshot", checkSnapshot);
    add("snapshot-textbook", checkSnapshot, SolverImpl::textbook);
    add("totals", checkTotals);
    add("errors", checkErrors);
    add("waves", checkWaves);
    if (precision == Precision::fp32) {
      add("worst-tile", checkWorstTile);
      checks.push_back(checkOf(
          "tools/fp32", "worst-tile-sparse",
          seededSetup({.solver = Solver::rbgs, .storage = Sparsity::sparse}, Walls::none(), false),
          checkWorstTile));
      add("disturbance", checkDisturbance);
      add("copy-probe", checkCopyProbe);
      add("eviction-probe", checkEvictionProbe);
      add("arithmetic-probe", checkArithmeticProbe);
      add("shared-reads-probe", checkSharedReadsProbe);
    } else {
      add("trilinear-probe", checkTrilinearProbe);
      add("rounding-probe", checkRoundingProbe);
      add("rounding-probe-textbook", checkRoundingProbe, SolverImpl::textbook);
    }
  }
  return checks;
}

}  // namespace pyro::explosion
