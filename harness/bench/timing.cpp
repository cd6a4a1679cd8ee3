#include "bench/timing.hpp"

#include <cmath>

#include "bench/disturbance.hpp"
#include "record/statistics.hpp"

namespace pyro::bench {
namespace {

using Frames = std::vector<TimedFrame>;

constexpr size_t timelineFrames = 2;
constexpr int retriesAfterDisturbance = 2;
// After this many cases in a row whose retries did not help, the disturbance is taken to stay.
constexpr int lastingDisturbanceLimit = 2;

// They keep the journal short.
double inWholeNanoseconds(double ms) {
  return std::round(ms * 1e6) / 1e6;
}

std::vector<PassTime> medianPasses(const Frames& frames) {
  struct Series {
    frame::Label label;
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
    passes.push_back({label.stage, label.pass, median(ms), median(bytes), usage.registers,
                      usage.sharedBytes, usage.spills});
  }
  return passes;
}

std::vector<Slice> timelineOf(const Frames& frames, int firstStep) {
  std::vector<Slice> slices;
  for (size_t i = 0; i < std::min(frames.size(), timelineFrames); ++i) {
    for (const gpu::Span& span : frames[i].spans) {
      const frame::Label& label = span.label;
      slices.push_back({firstStep + static_cast<int>(i), label.stage, label.pass,
                        label.level < 0 ? std::nullopt : std::optional(label.level), span.ms});
    }
  }
  return slices;
}

}  // namespace

TimedFrame timeFrame(gpu::Device& device, Instance& instance, gpu::Granularity granularity) {
  // A GPU that waits this long for the host, as over many checks of a residual, may lower its
  // clock.
  constexpr double longWaitMs = 2;
  instance.prepareFrame();
  device.stream().finish();
  const Stopwatch elapsed;
  TimedFrame timed{device.stream().timed(granularity, [&] { instance.recordFrame(); }),
                   1e3 * elapsed.seconds(), instance.count()};
  if (timed.wallMs - gpu::totalMs(timed.spans) > longWaitMs) device.wake();
  return timed;
}

Frames RoundTimer::runFrames(Instance& instance, int count, gpu::Granularity granularity) {
  instance.restore();
  Frames frames(static_cast<size_t>(count));
  for (TimedFrame& frame : frames) frame = timeFrame(device_, instance, granularity);
  return frames;
}

// Warms the pipelines, then times the same frames twice: with timestamps between passes, and with
// timestamps between stages only, which gives the totals.
Round RoundTimer::timeOnce(Instance& instance) {
  const MeasureSettings& measure = scenario_.measure;
  const WorkloadInfo& workload = *scenario_.workload;
  runFrames(instance, 1, gpu::Granularity::whole);
  Round round;
  const Frames byPass = runFrames(instance, measure.steps, gpu::Granularity::passes);
  round.passes = medianPasses(byPass);
  round.timeline = timelineOf(byPass, measure.startStep + 1);
  for (const TimedFrame& frame : runFrames(instance, measure.steps, gpu::Granularity::stages)) {
    for (const Timer& timer : workload.timers) {
      double ms = 0;
      for (const gpu::Span& span : frame.spans)
        ms += workload.covers(timer.name, span.label.stage) ? span.ms : 0;
      round.frames[timer.name].push_back(inWholeNanoseconds(ms));
    }
    round.wallMs.push_back(inWholeNanoseconds(frame.wallMs));
    round.counts.push_back(frame.count);
  }
  return round;
}

Round RoundTimer::time(Session& session, const Case& subject, int number) {
  auto* program = dynamic_cast<ProgramSession*>(&session);
  const auto instance = program ? nullptr : dynamic_cast<FrameSession&>(session).build(subject);
  const int allowed = lastingDisturbances_ < lastingDisturbanceLimit ? retriesAfterDisturbance : 0;
  for (int retries = 0;; ++retries) {
    if (sensors_) sensors_->prepare();
    device_.wake();
    const DisturbanceWatch watch(sensors_.get(), device_.info().isSoftware());
    Round round = program ? program->timeRun(subject) : timeOnce(*instance);
    round.telemetry = watch.finish();
    if (round.disturbed() && retries < allowed) continue;
    lastingDisturbances_ = round.disturbed() ? lastingDisturbances_ + 1 : 0;
    round.number = number;
    round.uuid = device_.info().uuid;
    round.retries = retries;
    if (number != 1) round.timeline.clear();
    return round;
  }
}

}  // namespace pyro::bench
