#include "bench/verify.hpp"

#include <fmt/core.h>

#include "base/table.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/workloads.hpp"

namespace pyro::cli {
namespace {

Table tableForScripts(const std::vector<CheckResult>& results) {
  Table table{{"check", "error", "bound", "passed", "fault", "shaders"}};
  for (const CheckResult& each : results)
    table.rows.push_back(
        {each.name, each.error, each.bound, each.passed(), each.fault, each.shaders});
  return table;
}

Table tableForPeople(const std::vector<CheckResult>& results) {
  const auto figure = [](std::optional<double> value) {
    return value ? fmt::format("{:.1e}", *value) : "";
  };
  Table table{{"check", "error", "bound", "result"}};
  for (const CheckResult& each : results) {
    const std::string failure = each.fault.empty() ? "FAILED" : "FAILED: " + each.fault;
    table.rows.push_back(
        {each.name, figure(each.error), figure(each.bound), each.passed() ? "ok" : failure});
  }
  return table;
}

class VerifyCommand : public Command {
 public:
  Manual manual() const override {
    return {"verify",
            "Check every kernel on this device against the CPU reference and known answers",
            "  pyrobench verify\n  pyrobench verify --filter solvers/fp16 --validate\n"
            "  pyrobench verify --shaders my-shaders --json\n  pyrobench verify my-passes.json"};
  }

  void declare(Arguments& arguments) override {
    arguments.text(
        {"SCENARIO", "",
         "Check the frames of its variants, with their own shaders and passes, and nothing else"},
        source_);
    arguments.text({"--filter", "REGEX", "Only the groups of checks in whose names it is found"},
                   choice_.groups);
    arguments.text({"--check", "REGEX", "Only the checks in whose whole names it is found"},
                   choice_.names);
    arguments.flag("--fail-fast", choice_.stopAtFailure, "Stop at the first check that fails");
    arguments.flag("--faults", choice_.findsFaults,
                   "Also look for stray accesses and races, as `explain` does");
    declareJson(arguments, json_);
    device_.declare(arguments);
  }

  ExitCode run() override {
    device_.options.launchesAsOnGpu = true;
    if (choice_.findsFaults) device_.shaders.keepLines();
    const auto loaded =
        source_.empty() ? std::nullopt : std::optional(loadScenario(source_, findWorkload));
    const Scenario* scenario = loaded ? &*loaded : nullptr;
    const gpu::DeviceInfo device = device_.choose(scenario);
    ConsoleProgress progress;
    const std::vector<CheckResult> results =
        bench::verify(builtInKernelsOf(scenario, "whose outputs `run` checks"), scenario,
                      device_.options, device, device_.profileFor(device), choice_, progress);
    progress.erase();

    const auto failed =
        static_cast<size_t>(std::ranges::count(results, false, &CheckResult::passed));
    const std::set<std::string> blamed = bench::suspects(results);
    const std::vector<std::string> suspects(blamed.begin(), blamed.end());
    if (json_) {
      print(indented(JsonObject{{"device", device.name},
                                {"passed", failed == 0},
                                {"suspects", suspects},
                                {"checks", tableForScripts(results).records()}}));
    } else {
      print(fmt::format("{}\n{} of {} pass on {}\n", tableForPeople(results).text(),
                        results.size() - failed, counted(results.size(), "check"), device.name));
      if (failed > 0) printLine("Kernels at fault: " + join(suspects));
    }
    return failed == 0 ? success : checkFailed;
  }

 private:
  std::string source_;
  DeviceFlags device_;
  bench::CheckChoice choice_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> makeVerify() {
  return std::make_unique<VerifyCommand>();
}

}  // namespace pyro::cli
