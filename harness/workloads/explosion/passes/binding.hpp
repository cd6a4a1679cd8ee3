// Passes and the user's shaders.
#pragma once

#include "explosion/passes/pass.hpp"

namespace pyro::explosion {

// Fails, naming both sides, if a shader of the user's does not fit its pass in the setup's frame.
void checkBindings(const Setup& setup, const shader::Library& shaders);

// A pass of the scenario's own, with the bindings and the group shapes that its shader asks for.
Pass fittedToShader(Pass pass, const Setup& setup, const shader::Library& shaders);

}  // namespace pyro::explosion
