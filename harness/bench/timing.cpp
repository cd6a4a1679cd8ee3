#include "bench/timing.hpp"

#include <cmath>

#include "record/statistics.hpp"

namespace pyro::bench {
namespace {

using Frames = std::vector<sim::TimedFrame>;

constexpr size_t timelineFrames = 2;

// They keep the journal short.
double inWholeNanoseconds(double ms) {
  return std::round(ms * 1e6) / 1e6;
}

Frames runFrames(sim::Simulation& simulation, const sim::Snapshot& state, int steps,
                 gpu::Granularity granularity) {
  simulation.restore(state);
  Frames frames(static_cast<size_t>(steps));
  for (auto& frame : frames) frame = simulation.timedFrame(granularity);
  return frames;
}

std::vector<PassTime> medianPasses(const Frames& frames) {
  struct Series {
    gpu::Label label;
    std::vector<double> ms;
    std::vector<double> bytes;
    gpu::KernelUsage usage{};
  };
  std::vector<Series> all;
  for (size_t i = 0; i < frames.size(); ++i) {
    for (const gpu::Span& span : frames[i].spans) {
      auto series = std::ranges::find(all, span.label.pass,
                                      [](const Series& each) { return each.label.pass; });
      if (series == all.end()) {
        const std::vector<double> zeros(frames.size());
        series = all.insert(series, {span.label, zeros, zeros});
      }
      series->ms[i] += span.ms;
      series->bytes[i] += static_cast<double>(span.bytes);
      series->usage.include(span.usage);
    }
  }
  std::vector<PassTime> passes;
  for (const auto& [label, ms, bytes, usage] : all) {
    // A pass that most frames lack, such as a short emission, is no part of the median frame.
    if (median(bytes) == 0 && median(ms) == 0) continue;
    passes.push_back({std::string(label.stage), std::string(label.pass), median(ms), median(bytes),
                      usage.registers, usage.sharedBytes});
  }
  return passes;
}

std::vector<Slice> timelineOf(const Frames& frames, int firstStep) {
  std::vector<Slice> slices;
  for (size_t i = 0; i < std::min(frames.size(), timelineFrames); ++i) {
    for (const gpu::Span& span : frames[i].spans) {
      const gpu::Label& label = span.label;
      slices.push_back({firstStep + static_cast<int>(i), std::string(label.stage),
                        std::string(label.pass),
                        label.level < 0 ? std::nullopt : std::optional(label.level), span.ms});
    }
  }
  return slices;
}

}  // namespace

Round timeFrames(sim::Simulation& simulation, const sim::Snapshot& state, int steps) {
  runFrames(simulation, state, 1, gpu::Granularity::whole);
  Round round;
  const Frames byPass = runFrames(simulation, state, steps, gpu::Granularity::passes);
  round.passes = medianPasses(byPass);
  round.timeline = timelineOf(byPass, state.step + 1);

  for (const auto& frame : runFrames(simulation, state, steps, gpu::Granularity::stages)) {
    for (const Timer timer : allTimers) {
      double ms = 0;
      for (const gpu::Span& span : frame.spans) ms += covers(timer, span.label.stage) ? span.ms : 0;
      round.frames[static_cast<size_t>(timer)].push_back(inWholeNanoseconds(ms));
    }
    round.wallMs.push_back(inWholeNanoseconds(frame.wallMs));
    round.iterations.push_back(frame.iterations);
  }
  return round;
}

}  // namespace pyro::bench
