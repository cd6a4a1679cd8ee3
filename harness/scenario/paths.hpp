#pragma once

// Dotted paths into a scenario, such as scene.emitters.0.radius.

#include "base/codec.hpp"
#include "scenario/scenario.hpp"

namespace pyro {

// emitters[0].radius is emitters.0.radius.
std::string dottedPath(const std::string& typed);

// The value at a path, with missing objects created on the way. Errors start with `place`.
Json& locate(Json& document, const std::string& path, const std::string& place);

// Whether variants can differ at this path, which then leads into `scene` or `render`.
bool isVariantPath(const std::string& path);

// Whether the value gives such a path several values. Three numbers for a vector are one value.
bool isAxis(const std::string& path, const Json& value);

// Gives the variant a scene or render settings of its own, with the value at this path.
void setAtPath(Variant& variant, const Scenario& scenario, const std::string& path,
               const Node& value);
// Null if there is none.
Json valueAtPath(const Variant& variant, const Scenario& scenario, const std::string& path);

}  // namespace pyro
