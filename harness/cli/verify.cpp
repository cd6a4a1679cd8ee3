#include "bench/verify/verify.hpp"

#include <fmt/core.h>

#include "base/table.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/flags.hpp"

namespace pyro::cli {
namespace {

std::vector<std::string> listOf(const std::set<std::string>& names) {
  return {names.begin(), names.end()};
}

class VerifyCommand : public Command {
 public:
  Manual manual() const override {
    return {"verify",
            "Check every kernel on this device against the CPU reference and known answers",
            "  pyrobench verify\n  pyrobench verify --filter solvers/fp16 --validate\n"
            "  pyrobench verify --shaders my-shaders --json"};
  }

  void declare(Arguments& arguments) override {
    arguments.text({"--filter", "REGEX", "Only the groups of checks in whose names it is found"},
                   filter_);
    declareJson(arguments, json_);
    device_.declare(arguments);
  }

  ExitCode run() override {
    const auto profile = device_.profileFor(device_.choose());
    gpu::Device device(device_.options);
    ConsoleProgress progress;
    const std::vector<bench::CheckResult> results =
        bench::verify(device, profile, filter_, progress);
    progress.erase();

    const auto failed =
        static_cast<size_t>(std::ranges::count(results, false, &bench::CheckResult::passed));
    const std::vector<std::string> suspects = listOf(bench::suspects(results));
    Table table{{"check", "error", "bound", json_ ? "passed" : "result"}};
    for (const bench::CheckResult& result : results) {
      table.rows.push_back(
          json_ ? Json::Array{result.name, result.error, result.bound, result.passed()}
                : Json::Array{result.name, fmt::format("{:.1e}", result.error),
                              fmt::format("{:.1e}", result.bound),
                              result.passed() ? "ok" : "FAILED"});
    }
    if (json_) {
      print(Json(Json::Object{{"device", device.info().name},
                              {"passed", failed == 0},
                              {"suspects", suspects},
                              {"checks", table.records()}})
                .pretty());
    } else {
      print(fmt::format("{}\n{} of {} pass on {}\n", table.text(), results.size() - failed,
                        counted(results.size(), "check"), device.info().name));
      if (failed > 0) printLine("Kernels at fault: " + join(suspects));
    }
    return failed == 0 ? success : checkFailed;
  }

 private:
  DeviceFlags device_;
  std::string filter_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> makeVerify() {
  return std::make_unique<VerifyCommand>();
}

}  // namespace pyro::cli
