#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/table.hpp"
#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/workloads.hpp"
#include "custom/starter.hpp"
#include "scenario/overrides.hpp"

namespace pyro::cli {
namespace {

class ScenarioCommand : public Command {
 public:
  Manual manual() const override {
    return {
        "scenario",
        "List the embedded scenarios, or print one to start your own from. Needs no GPU",
        "  pyrobench scenario\n  pyrobench scenario fire > mine.json\n"
        "  pyrobench scenario mine.json       check it, and print it with every value resolved\n"
        "  pyrobench scenario --from blur.comp > blur.json\n"
        "  pyrobench scenario --schema > scenario.schema.json"};
  }

  void declare(Arguments& arguments) override {
    arguments.text({"SCENARIO", "", "A file, or the name of an embedded scenario"}, source_);
    arguments.flag("--schema", schema_,
                   "Print the JSON Schema, for editors; with SCENARIO, that of its workload");
    arguments.text({"--from", "FILE", "Print a workload that runs this shader, to start from"},
                   shader_);
    arguments.texts({"--set", "NAME=VALUE", "With --from: a define that the shader needs"},
                    defines_);
  }

  ExitCode run() override {
    const auto embedded =
        std::ranges::find(embeddedScenarios(), source_ + ".json", &EmbeddedFile::name);
    if (shader_.empty() ? !defines_.empty() : schema_ || !source_.empty())
      throw InputError("--from takes only --set beside it, and --set needs --from");
    if (!shader_.empty()) {
      ConsoleProgress progress;
      const Json starter =
          custom::starterScenario(shader_, parseSettings(defines_, *findWorkload({})), progress);
      progress.erase();
      print(indented(starter));
      warn(
          "the sizes, contents and values are guesses; check them against what the shader expects");
    } else if (schema_) {
      print(indented(scenarioSchema(
          source_.empty() ? *findWorkload({}) : *loadScenario(source_, findWorkload).workload)));
    } else if (source_.empty()) {
      Table table{{"scenario", "cases", "description"}};
      for (const std::string& name : embeddedScenarioNames()) {
        const Scenario scenario = loadScenario(name, findWorkload);
        table.rows.push_back({name, expandCases(scenario).size(), scenario.description});
      }
      print(table.text());
    } else if (embedded != embeddedScenarios().end() && !pathExists(source_)) {
      print(embedded->bytes);
    } else {
      const Scenario scenario = loadScenario(source_, findWorkload);
      warnOfEach(warningsOn(scenario));
      print(indented(writeScenario(scenario)));
    }
    return success;
  }

 private:
  std::string source_;
  std::string shader_;
  std::vector<std::string> defines_;
  bool schema_ = false;
};

}  // namespace

std::unique_ptr<Command> makeScenario() {
  return std::make_unique<ScenarioCommand>();
}

}  // namespace pyro::cli
