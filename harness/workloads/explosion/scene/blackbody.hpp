#pragma once

#include "explosion/scene/scene.hpp"

namespace pyro::explosion {

// The linear sRGB that glowing soot emits at an absolute temperature.
Vec3 glow(double kelvin);

}  // namespace pyro::explosion
