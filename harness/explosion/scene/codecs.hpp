// How the explosion's parts of a scenario appear in JSON.
#pragma once

#include "base/codec.hpp"
#include "explosion/scene/setup.hpp"
#include "scenario/scenario.hpp"

namespace pyro::explosion {

// The variant settings. Scenarios, --set, the matrix, CSV columns and the schema all follow this.
const std::vector<codec::Key<Settings>>& settingKeys();
const Codec<Settings>& settingsCodec();
// As a variant holds them: with null for each that is unset.
Json standardFormOf(const Settings& settings);
inline Codec<double> amountCodec() {
  return codec::number(0, 1e6);
}
inline Codec<Vec3> vectorCodec() {
  return codec::vectorOf<Vec3>(codec::number(-1e6, 1e6));
}
Codec<Emitter> emitterCodec();
Codec<Obstacle> obstacleCodec();
const Codec<Scene>& sceneCodec();
const Codec<Walls>& wallsCodec();
// y-,x+ or all or none
Walls parseWalls(const std::string& text);
const Codec<RenderSettings>& renderCodec();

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
