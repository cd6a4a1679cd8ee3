#include "bench/micro.hpp"

#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/workloads.hpp"
#include "scenario/overrides.hpp"

namespace pyro::cli {
namespace {

class MicroCommand : public Command {
 public:
  Manual manual() const override {
    return {"micro",
            "Time single kernels, solvers and the device's ceilings. Takes --benchmark_* flags",
            "  pyrobench micro --benchmark_filter=ceiling\n"
            "  pyrobench micro --grid 192,256 --benchmark_filter='solver/vcycle-.*/fp16'\n"
            "  pyrobench micro --benchmark_repetitions=5 --benchmark_out=before.json"};
  }

  void declare(Arguments& arguments) override {
    arguments.text(
        {"SCENARIO", "", "Time the kernels of its cases, in place of all the built-in ones"},
        source_);
    declareGrids(arguments, grids_);
    declareJson(arguments, json_);
    device_.declare(arguments);
    arguments.rest(benchmarkFlags_);
  }

  ExitCode run() override {
    if (json_) benchmarkFlags_.emplace_back("--benchmark_format=json");
    bench::initializeMicro(benchmarkFlags_);
    std::vector<Grid> grids = grids_.empty() ? std::vector<Grid>() : parseGrids(grids_);
    const Overrides overrides{.grids = grids_.empty() ? std::nullopt : std::optional(grids_)};
    const auto loaded = source_.empty()
                            ? std::nullopt
                            : std::optional(loadScenario(source_, findWorkload, overrides));
    const Scenario* scenario = loaded ? &*loaded : nullptr;
    const gpu::DeviceInfo chosen = device_.choose(scenario);
    if (grids.empty()) grids = {Grid(chosen.isSoftware() ? 24 : 256)};
    warnIfSoftware(chosen);
    gpu::Device device(device_.options);
    ConsoleProgress progress;
    const BuiltInKernels& workload =
        builtInKernelsOf(scenario, "whose dispatches `run` times one by one");
    bench::runMicro(
        device, workload.benchmarks(scenario, device, grids, device_.profileFor(chosen), progress));
    return success;
  }

 private:
  std::string source_;
  DeviceFlags device_;
  std::string grids_;
  std::vector<std::string> benchmarkFlags_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> makeMicro() {
  return std::make_unique<MicroCommand>();
}

}  // namespace pyro::cli
