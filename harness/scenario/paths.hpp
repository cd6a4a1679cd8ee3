#pragma once

// Dotted paths into a scenario, such as scene.emitters.0.radius.

#include "base/codec.hpp"
#include "scenario/scenario.hpp"

namespace pyro {

// emitters[0].radius is emitters.0.radius.
std::string dottedPath(const std::string& typed);

// The value at a path, with missing objects created on the way. Errors start with `place`.
Json& locate(Json& document, const std::string& path, const std::string& place);

// Visits the paths of files within `value`, which stands at `key`.
void forEachFilePath(Json& value, const std::string& key, const WorkloadInfo& workload,
                     const std::function<void(Json&)>& visit);
// Rewrites them from one folder to another.
void moveFilePaths(Json& value, const std::string& key, const WorkloadInfo& workload,
                   const Path& from, const Path& to);

// The rest take paths into a section that variants can override; see WorkloadInfo::sectionOfPath().

// Whether the value gives the path several values. Three numbers for a vector are one value.
bool isAxis(const std::string& path, const Json& value, const WorkloadInfo& workload);
// Gives the variant a section of its own, with the value at this path.
void setAtPath(Variant& variant, const Scenario& scenario, const std::string& path,
               const Node& value);
// From the sections that a variant or a case overrides, or else the scenario's. Null if there is
// none.
Json valueAtPath(const Json& ownSections, const Scenario& scenario, const std::string& path);

// The same at each of the workload's shownPaths, by the names of their columns.
Json shownValues(const Json& ownSections, const Scenario& scenario);

}  // namespace pyro
