#include "bench/runner.hpp"
#include "bench/verify/verify.hpp"
#include "cli/command.hpp"
#include "tune/trials.hpp"

namespace pyro::cli {
namespace {

// What `run`, `tune` and `verify` start. It is no part of the interface.
class WorkerCommand : public Command {
 public:
  Manual manual() const override { return {"worker", nullptr, ""}; }

  void declare(Arguments& arguments) override {
    arguments.text({"KIND", "", "cases, trials or checks", true}, kind_);
  }

  ExitCode run() override {
    bench::serveBatch(kind_ == "trials"   ? tune::makeTrialHandler
                      : kind_ == "checks" ? bench::makeCheckHandler
                                          : bench::makeCaseHandler);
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
