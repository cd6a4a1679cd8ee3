#include "lift/replay.hpp"

#include "base/system.hpp"
#include "bench/timing.hpp"
#include "custom/check/checker.hpp"
#include "custom/instance.hpp"
#include "lift/stale_values.hpp"
#include "record/statistics.hpp"
#include "scenario/document.hpp"

namespace pyro::lift {
namespace {

Codec<Replay> replayCodec() {
  using namespace codec;
  return object<Replay>({key("check", &Replay::check, choice<CheckVerdict>()),
                         key("reason", &Replay::reason, text()),
                         key("ms", &Replay::ms, optional(number()))});
}

double medianMs(gpu::Device& device, const custom::Plan& plan) {
  constexpr size_t mostFrames = 21;
  constexpr double mostSeconds = 0.2;
  custom::FrameInstance instance(device, plan);
  device.wake();
  std::vector<double> times;
  for (const Stopwatch elapsed;
       times.empty() || (times.size() < mostFrames && elapsed.seconds() < mostSeconds);)
    times.push_back(
        gpu::totalMs(bench::timeFrame(device, instance, gpu::Granularity::whole).spans));
  return median(times);
}

Replay replayHere(gpu::Device& device, const Json& item) {
  const Scenario scenario =
      scenarioWithFolderCodec(findLiftedWorkload).decode(Node(item["scenario"], "scenario.json"));
  const Case subject = expandCases(scenario).front();
  if (const auto whyNot = fitOf(subject, scenario, device.info(), device.shaders()).whyNot)
    return {.reason = "it cannot be replayed: " + *whyNot};
  const custom::Plan plan = custom::planOf(subject, scenario);
  dropStaleBytes(device, plan, item["cleared"]);
  if (item["probed"] == true) clearRewrittenValues(device, plan);
  const Capture capture = custom::Checker(device, scenario).check(subject, false).capture;
  if (capture.check == CheckVerdict::fail)
    return {.reason = "its replay differs from the program's result: " + capture.checkFault};
  const bool passes = capture.check == CheckVerdict::pass;
  return {passes ? CheckVerdict::pass : CheckVerdict::unchecked,
          passes ? ""
                 : "the calls that were copied changed next to nothing, so a wrong variant could "
                   "pass; --skip copies later ones",
          medianMs(device, plan)};
}

}  // namespace

Replay replay(const Draft& draft, gpu::DeviceOptions options, const gpu::DeviceInfo& device) {
  options.shaders = draft.shaders();
  Replay result;
  bench::Batch batch{.kind = bench::WorkerKind::replays, .attempts = 1};
  batch.items.emplace_back(
      JsonObject{{"scenario", scenarioWithFolderCodec({}).write(draft.scenario())},
                 {"cleared", draft.clearedOutputs()},
                 {"probed", draft.isProbed()}});
  batch.finished = [&](size_t /*item*/, const Json& answer) {
    result = replayCodec().decode(Node(answer, "worker"));
  };
  batch.failed = [&](size_t /*item*/, const std::string& cause, bool /*hung*/) {
    result.reason = "its replay failed: " + cause;
  };
  bench::runBatch(batch, options, device);
  return result;
}

bench::ItemHandler makeReplayHandler(gpu::Device& device) {
  return [&device](const Json& item, const bench::SendNote& /*send*/) {
    return replayCodec().write(replayHere(device, item));
  };
}

}  // namespace pyro::lift
