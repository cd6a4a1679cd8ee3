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

}  // namespace pyro::explosion
