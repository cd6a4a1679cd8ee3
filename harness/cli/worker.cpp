#include "bench/runner.hpp"
#include "bench/verify.hpp"
#include "cli/command.hpp"
#include "cli/workloads.hpp"
#include "explain/explainer.hpp"
#include "lift/replay.hpp"
#include "tune/trials.hpp"

namespace pyro::cli {
namespace {

// What `run`, `tune`, `verify`, `explain` and `capture` start. It is no part of the interface.
class WorkerCommand : public Command {
 public:
  Manual manual() const override { return {"worker", nullptr, ""}; }

  void declare(Arguments& arguments) override {
    arguments.text({"KIND", "", "What its items are", true}, kind_);
  }

  ExitCode run() override {
    const Json word = kind_;
    const auto kind = codec::choice<bench::WorkerKind>().decode(Node(word, "worker"));
    bench::serveBatch([kind](gpu::Device& device, const Json& job) {
      if (kind == bench::WorkerKind::trials)
        return tune::makeTrialHandler(device, job, findWorkload);
      if (kind == bench::WorkerKind::checks)
        return bench::makeCheckHandler(device, job, findWorkload);
      if (kind == bench::WorkerKind::explanations)
        return explain::makeExplainHandler(device, job, findWorkload);
      if (kind == bench::WorkerKind::replays) return lift::makeReplayHandler(device);
      return bench::makeCaseHandler(device, job, findWorkload);
    });
    return success;
  }

 private:
  std::string kind_;
};

}  // namespace

std::unique_ptr<Command> makeWorker() {
  return std::make_unique<WorkerCommand>();
}

}  // namespace pyro::cli
