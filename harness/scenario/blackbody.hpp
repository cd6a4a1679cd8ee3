#pragma once

#include "scenario/scene.hpp"

namespace pyro {

// The linear sRGB that glowing soot emits at an absolute temperature.
Vec3 glow(double kelvin);

}  // namespace pyro
