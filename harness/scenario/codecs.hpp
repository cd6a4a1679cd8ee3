#pragma once

// How the parts of a scenario appear in JSON.

#include "base/codec.hpp"
#include "scenario/scenario.hpp"

namespace pyro {

const Codec<std::string>& nameCodec();
// However it is spelt: with either slash, and with or without one at the end.
const Codec<std::string>& pathCodec();
const Codec<Grid>& gridCodec();
const Codec<std::vector<Grid>>& gridsCodec();
const Codec<MeasureSettings>& measureCodec();
const Codec<CaptureSettings>& captureCodec();
Codec<Claim> claimCodec(const WorkloadInfo& workload);

// A list of values, or {"from", "to", "step"} for an evenly spaced one.
JsonArray readListOrRange(const Node& node);
Json listOrRangeSchema(const Json& itemSchema);

}  // namespace pyro
