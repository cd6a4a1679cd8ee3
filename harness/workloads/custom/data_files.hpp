#pragma once

#include "custom/plan.hpp"

namespace pyro::custom {

// The values of a file for this resource, as a shader would see them. It fails unless the file has
// the resource's shape, and `type` can hold each value. The kind of file goes by its ending.
Numbers readData(const DataFile& file, const Resource& resource, const Path& folder,
                 NumberType type);

}  // namespace pyro::custom
