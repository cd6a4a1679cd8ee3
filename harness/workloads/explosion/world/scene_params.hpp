#pragma once

#include "explosion/scene/setup.hpp"
#include "shared/params.h"

namespace pyro::explosion {

// For the step that ends at this time. That matters only to shapes on paths.
kernels::SceneParams sceneParams(const Setup& setup, double time);

}  // namespace pyro::explosion
