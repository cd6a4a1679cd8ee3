// What the explosion adds to scenarios.
#pragma once

#include "explosion/scene/codecs.hpp"

namespace pyro::explosion {

std::vector<Option> settingOptions();
std::vector<SectionOption> sectionOptions();
// What can only be judged of a scene once its grids are known.
void checkScenes(const Node& document, const Scenario& scenario);

// Whether each variant's frame has room for the passes that it uses.
void checkOwnPasses(const Node& document, const Scenario& scenario);

}  // namespace pyro::explosion
