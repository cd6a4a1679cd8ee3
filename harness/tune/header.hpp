#pragma once

#include "record/profile.hpp"

namespace pyro::tune {

// A tuning as defines that GLSL, HLSL and C can all include: a block for each precision and grid,
// with its kernels' shapes and the settings that `tuned` has there.
std::string headerOf(const Profile& profile, const std::optional<Scenario>& tuned);

// The same for the winner of a matrix.
std::string headerOf(const Profile& profile, const std::string& variant,
                     const std::map<std::string, std::string>& defines);

}  // namespace pyro::tune
