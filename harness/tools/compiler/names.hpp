// What a scenario needs in order to feed a shader by name.
#pragma once

#include <set>

#include "compiler/request.hpp"

namespace compiler {

// The optimizer drops what a kernel does not use, but a scenario may still name it. So a module
// gets a note for each key that it may be given: "binds NAME" or "takes NAME".
using Keys = std::set<std::string>;

// The module must not be optimized yet.
Keys keysDeclaredIn(Spirv& module);
// Those that may be declared in the lines which the preprocessor has left out of `active`.
Keys keysOfOtherVariants(const Request& request, const std::string& active);
void noteKeys(Spirv& module, const Keys& keys);
// Several constants may share an id. If the optimizer has dropped one, another takes its name.
void restoreConstantNames(Spirv& module, Spirv& unoptimized);

// Direct3D and OpenGL count the bindings of each kind from 0. This moves those that would share a
// binding in Vulkan to free ones.
void separateBindings(Spirv& module, bool isHlsl);

}  // namespace compiler
