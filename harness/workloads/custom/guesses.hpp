#pragma once

#include "base/json.hpp"
#include "shader/interface.hpp"
#include "shader/sources.hpp"

namespace pyro::custom {

// The parameters for the side of a problem of one, two and three dimensions. Where a shader has
// such a name itself, underscores follow it.
inline constexpr std::array<std::string_view, 3> sideNames{"ELEMENTS", "PIXELS", "CELLS"};

// Completes a dispatch that has its source, and adds it to the workload with its resources. The
// sizes agree with each other, and are guessed from the names that the shader uses.
void addGuessedDispatch(Json dispatch, const shader::Interface& interface,
                        const shader::Sources& sources, Json& workload);

}  // namespace pyro::custom
