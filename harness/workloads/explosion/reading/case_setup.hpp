#pragma once

#include "explosion/scene/codecs.hpp"

namespace pyro::explosion {

const Codec<std::vector<OwnPass>>& ownPassesCodec();

// A case, with its JSON read.
struct CaseSetup : Case {
  Setup setup;
  // What its references are drawn with, whatever the variant overrides.
  RenderSettings scenarioRender{};
};

CaseSetup setupOf(const Case& subject, const Scenario& scenario);
// Of the cases in whose names `filter` is found.
std::vector<CaseSetup> setupsOf(const Scenario& scenario, const std::string& filter = "");

}  // namespace pyro::explosion
