#include "explosion/reading/case_setup.hpp"

namespace pyro::explosion {

CaseSetup setupOf(const Case& subject, const Scenario& scenario) {
  const auto read = [&](const auto& codec, const Json& value) {
    return codec.decode(Node(value, subject.name));
  };
  return {subject,
          {subject.grid, read(sceneCodec(), sectionOf(subject, scenario, "scene")),
           read(renderCodec(), sectionOf(subject, scenario, "render")),
           read(settingsCodec(), subject.settings), scenario.capture.size,
           read(ownPassesCodec(), scenario.sections["passes"]), scenario.folder},
          read(renderCodec(), scenario.sections["render"])};
}

std::vector<CaseSetup> setupsOf(const Scenario& scenario, const std::string& filter) {
  std::vector<CaseSetup> setups;
  for (const Case& subject : filterCases(expandCases(scenario), filter))
    setups.push_back(setupOf(subject, scenario));
  return setups;
}

}  // namespace pyro::explosion
