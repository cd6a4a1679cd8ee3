#include "application/workload.hpp"

#include "application/definition.hpp"
#include "application/session.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "scenario/parameters.hpp"

namespace pyro::application {
namespace {

class Application : public Workload {
 public:
  explicit Application(const Json& definition) {
    digitsInNames = 12;
    keepsOutputs = true;
    runsPrograms = true;
    settings = parameterOptions(definition, parameterCodec());
    sections = {definitionOption()};
    timers = {{std::string(frameTimer), "All the dispatches of one run of the program."}};
    whatPassingShows = "every output agrees with that of another variant";
    summaryColumns = split("case scenario variant", ' ');
    std::ranges::copy(settingNames(), std::back_inserter(summaryColumns));
    std::ranges::copy(split("status reason frame_ms frame_ms_low frame_ms_high speedup speedup_low "
                            "speedup_high check rounds disturbed_rounds wall_ms wall_ms_low "
                            "wall_ms_high",
                            ' '),
                      std::back_inserter(summaryColumns));
    trialColumns = {"reason"};
  }

  bool isPath(const std::vector<std::string>& keys) const override {
    return keys.size() > 1 && keys[keys.size() - 2] == sectionName && keys.back() == "folder";
  }

  void check(const Node& document, const Scenario& scenario) const override {
    requireSameParameters(document, scenario, sectionName);
    requireParametersUsed(document, scenario);
  }

  std::vector<std::string> warningsOn(const Scenario& scenario) const override {
    if (scenario.measure.startStep == 0 && scenario.measure.steps == MeasureSettings().steps &&
        scenario.capture.steps.empty())
      return {};
    return {
        "each round runs an application once, so measure.start_step, measure.steps and "
        "capture.steps do nothing"};
  }

  void checkInputFiles(const Scenario& scenario) const override {
    for (const Case& subject : expandCases(scenario)) {
      if (const Path folder = invocationOf(subject, scenario).folder; !isFolder(folder))
        throw InputError("{}: application.folder: {} is no folder", scenario.source,
                         folder.string());
    }
  }

  // The program plans its own memory.
  Fit planMemory(const Case& /*subject*/, const Scenario& /*scenario*/,
                 const gpu::DeviceInfo& /*device*/,
                 const shader::Library& /*shaders*/) const override {
    return {};
  }

  std::unique_ptr<Session> open(gpu::Device& device, const Scenario& scenario,
                                const std::string& /*filter*/) const override {
    return openSession(device, scenario);
  }

  shader::Defines definesOf(const Case& subject, const Scenario& /*scenario*/) const override {
    shader::Defines defines;
    for (const auto& [name, value] : subject.settings.items())
      defines[name] = value.is_string() ? oneLine(value) : textOf(value);
    return defines;
  }
};

}  // namespace

bool isApplication(const Json& document) {
  return document.contains(sectionName);
}

std::shared_ptr<const Workload> workloadFor(const Json& document) {
  return std::make_shared<const Application>(document[sectionName]);
}

}  // namespace pyro::application
