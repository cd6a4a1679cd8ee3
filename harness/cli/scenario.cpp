#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/table.hpp"
#include "base/text.hpp"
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
        "Write a scenario for a shader, check one, or list the embedded ones. Needs no GPU",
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
    arguments.texts(
        {"--entry", "NAME", "With --from: a function to dispatch. By default, all that it finds"},
        entries_);
    arguments.texts({"--set", "NAME=VALUE", "With --from: a parameter, which is also a define"},
                    parameters_);
    arguments.texts({"--define", "NAME[=TEXT]", "With --from: any other define"}, defines_);
    arguments.texts({"--include", "DIR", "With --from: a folder to search"}, includes_);
    arguments.text({"--preamble", "FILE", "With --from: a file that comes before the source"},
                   preamble_);
    arguments.text({"--language", "NAME", "With --from: glsl, hlsl or spirv"}, language_);
    arguments.text({"--compiler", "COMMAND",
                    "With --from: your own, as words with spaces between them or as a JSON list"},
                   compiler_);
  }

  ExitCode run() override {
    const auto embedded =
        std::ranges::find(embeddedScenarios(), source_ + ".json", &EmbeddedFile::name);
    const bool isForStarter =
        !parameters_.empty() || !entries_.empty() || !compileOptions().empty();
    if (shader_.empty() ? isForStarter : schema_ || !source_.empty())
      throw InputError("--from takes no scenario and no --schema, and the other flags need --from");
    if (!shader_.empty()) {
      printStarter();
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
  Json compileOptions() const {
    Json options = Json::object();
    if (!includes_.empty()) options["include"] = includes_;
    for (const std::string& each : defines_) {
      const size_t sign = each.find('=');
      options["defines"][each.substr(0, sign)] =
          sign == std::string::npos ? "1" : each.substr(sign + 1);
    }
    if (!preamble_.empty()) options["preamble"] = preamble_;
    if (!language_.empty()) options["language"] = language_;
    std::vector<std::string> words = split(compiler_, ' ');
    std::erase(words, "");
    if (!words.empty())
      options["compiler"] =
          compiler_.starts_with('[') ? parseJson(compiler_, "--compiler") : Json(words);
    return options;
  }

  void printStarter() const {
    ConsoleProgress progress;
    Json starter = custom::starterScenario(
        {shader_, entries_, parseSettings(parameters_, *findWorkload({})), compileOptions()},
        progress);
    progress.erase();
    const std::vector<std::string> findings = custom::tryStarter(starter);
    print(indented(starter));
    warn("the sizes, contents and values are guesses; check them against what the shader expects");
    for (const std::string& finding : findings) warn(finding);
  }

  std::string source_;
  std::string shader_;
  std::vector<std::string> entries_;
  std::vector<std::string> parameters_;
  std::vector<std::string> defines_;
  std::vector<std::string> includes_;
  std::string preamble_;
  std::string language_;
  std::string compiler_;
  bool schema_ = false;
};

}  // namespace

std::unique_ptr<Command> makeScenario() {
  return std::make_unique<ScenarioCommand>();
}

}  // namespace pyro::cli
