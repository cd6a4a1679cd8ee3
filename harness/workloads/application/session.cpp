#include "application/session.hpp"

#include "application/outputs.hpp"
#include "base/error.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "capture/spool.hpp"
#include "record/folder.hpp"

namespace pyro::application {
namespace {

struct ProgramRun {
  capture::Log log;
  double wallMs;
  std::vector<OutputFile> outputs{};
};

// A run must not put one GPU's name on the times of another.
void requireOnlyOn(const gpu::DeviceInfo& device, const capture::Log& log) {
  for (const capture::Call& call : log.calls) {
    const capture::LoggedDevice& used = log.devices[call.device];
    if (used.uuid.empty() ? used.name != device.name : used.uuid != device.uuid)
      throw DeviceError(
          "the program ran on {} ({}), and this run is of {} ({}); choose the program's with "
          "--device",
          used.name, used.uuid, device.name, device.uuid);
  }
}

Round roundOf(const ProgramRun& run) {
  constexpr size_t mostSlices = 2000;
  const std::string stage(frameTimer);
  Round round{.frames = {{stage, {run.log.totalMs()}}}, .wallMs = {run.wallMs}, .counts = {0}};
  for (const capture::Kernel& kernel : run.log.kernels)
    round.passes.push_back({stage, kernel.name, kernel.totalMs});
  for (size_t i = 0; i < std::min(run.log.calls.size(), mostSlices); ++i) {
    const capture::Call& call = run.log.calls[i];
    round.timeline.push_back(
        {1, stage, run.log.kernels[call.kernel].name, {}, call.ms.value_or(0)});
  }
  return round;
}

class ApplicationSession : public ProgramSession {
 public:
  ApplicationSession(gpu::Device& device, const Scenario& scenario)
      : device_(device), scenario_(scenario) {}

  void expectOutputs(std::vector<OutputRecord> outputs, const Path& folder) override {
    expected_ = std::move(outputs);
    runFolder_ = folder;
  }

  Round timeRun(const Case& subject) override {
    const ProgramRun run = runProgram(subject);
    for (size_t i = 0; i < expected_.size(); ++i) {
      if (const auto change = run.outputs.at(i).changeFrom(expected_[i], runFolder_))
        throw DeviceError("its output {} differs from run to run: {}", expected_[i].name, *change);
    }
    return roundOf(run);
  }

  Capture capture(const Case& subject, const Path& folder, bool /*alone*/) override {
    const std::vector<OutputFile> outputs = runProgram(subject).outputs;
    Capture capture = check(subject, outputs);
    for (size_t i = 0; i < outputs.size(); ++i) {
      const std::string bytes = outputs[i].fingerprint.encode();
      capture.outputs[i].fingerprint = hashText(bytes);
      writeFile(fingerprintPath(folder, capture.outputs[i]), bytes);
    }
    return capture;
  }

  Capture assess(const Case& subject, Assessment /*depth*/) override {
    return check(subject, runProgram(subject).outputs);
  }

 private:
  ProgramRun runProgram(const Case& subject) const {
    const Invocation invocation = invocationOf(subject, scenario_);
    const OutputWatch watch(invocation);
    const capture::Spool spool;
    const gpu::DeviceOptions& options = device_.options();
    CommandOptions how{.folder = invocation.folder,
                       .patienceSeconds = options.hangSeconds.value_or(invocation.timeoutSeconds),
                       .environment = spool.environmentWith(invocation.environment),
                       .standardOutput = StandardOutput::dropped};
    if (options.heartbeat) how.meanwhile = options.heartbeat;
    const Stopwatch elapsed;
    const CommandResult result = runCommand(invocation.command, how);
    const double wallMs = 1e3 * elapsed.seconds();
    const std::string& program = invocation.command.front();
    if (!result.failure.empty())
      throw DeviceError("{} {}{}", program, result.failure,
                        result.lastLine.empty() ? "" : ": " + result.lastLine);
    ProgramRun run{spool.read(), wallMs};
    if (run.log.calls.empty()) throw DeviceError("{} {}", program, capture::whyEmpty(run.log));
    if (const size_t untimed = run.log.untimedCalls(); untimed > 0)
      throw DeviceError("{} of {} could not be timed", counted(untimed, "call"), program);
    requireOnlyOn(device_.info(), run.log);
    run.outputs = watch.read();
    return run;
  }

  // Those of the first variant are kept. Nothing if it fails.
  const std::optional<std::vector<OutputFile>>& outputsOfFirst(const Case& first) {
    if (firstOutputs_.contains(first.name)) return firstOutputs_.at(first.name);
    auto& kept = firstOutputs_[first.name];
    try {
      kept = runProgram(first).outputs;
    } catch (const DeviceError&) {
      kept.reset();
    }
    return kept;
  }

  // A parameter may be meant to change the outputs, so a variant that differs is not called wrong.
  // It only gets no speed-up.
  Capture check(const Case& subject, const std::vector<OutputFile>& outputs) {
    const std::vector<Case> cases = expandCases(scenario_);
    const Case& first = *findNamed(cases, subject.baseline);
    if (first.name == subject.name) firstOutputs_[first.name] = outputs;
    Capture capture;
    capture.reason =
        outputs.empty()
            ? "it has no `outputs`, so nothing shows that the program's results are right"
            : differenceFrom(first, outputs);
    capture.check = capture.reason.empty() ? CheckVerdict::pass : CheckVerdict::unchecked;
    for (const OutputFile& each : outputs)
      capture.outputs.emplace_back(each.record).reference =
          capture.reason.empty() ? first.variant : "";
    return capture;
  }

  std::string differenceFrom(const Case& first, const std::vector<OutputFile>& outputs) {
    const auto& kept = outputsOfFirst(first);
    if (!kept) return fmt::format("its outputs are not checked, because {} failed", first.variant);
    const std::vector<OutputFile>& expected = *kept;
    if (expected.size() != outputs.size())
      return fmt::format("it has other outputs than {}", first.variant);
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (const auto change = expected[i].changeTo(outputs[i]))
        return fmt::format("its {} is not that of {}, so it does other work: {}",
                           outputs[i].record.name, first.variant, *change);
    }
    return "";
  }

  gpu::Device& device_;
  const Scenario& scenario_;
  std::map<std::string, std::optional<std::vector<OutputFile>>> firstOutputs_;  // by case
  std::vector<OutputRecord> expected_;
  Path runFolder_;
};

}  // namespace

std::unique_ptr<Session> openSession(gpu::Device& device, const Scenario& scenario) {
  return std::make_unique<ApplicationSession>(device, scenario);
}

}  // namespace pyro::application
