#pragma once

// How the parts of a scenario appear in JSON.

#include "base/codec.hpp"
#include "scenario/scenario.hpp"

namespace pyro {

// The variant settings. Scenarios, --set, the matrix, CSV columns and the schema all follow this.
const std::vector<codec::Key<Settings>>& settingKeys();
const Codec<Settings>& settingsCodec();

const Codec<Scene>& sceneCodec();
const Codec<Walls>& wallsCodec();
const Codec<RenderSettings>& renderCodec();

const Codec<std::string>& nameCodec();
const Codec<Grid>& gridCodec();
const Codec<std::vector<Grid>>& gridsCodec();
const Codec<MeasureSettings>& measureCodec();
const Codec<CaptureSettings>& captureCodec();
const Codec<Claim>& claimCodec();

// A list of values, or {"from", "to", "step"} for an evenly spaced one.
Json::Array readListOrRange(const Node& node);
Json listOrRangeSchema(const Json& itemSchema);

}  // namespace pyro
