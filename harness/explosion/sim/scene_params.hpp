#pragma once

#include "explosion/scene/setup.hpp"
#include "shared/params.h"

namespace pyro::explosion {

shader::SceneParams sceneParams(const Setup& setup);

}  // namespace pyro::explosion
