#pragma once

#include "scenario/scenario.hpp"
#include "shared/params.h"

namespace pyro::sim {

shader::SceneParams sceneParams(const Setup& setup);

}  // namespace pyro::sim
