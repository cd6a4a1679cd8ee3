// The numbers in a workload's resources.
#pragma once

#include "base/picture.hpp"
#include "custom/plan.hpp"

namespace pyro::custom {

bool startsAsZeros(const Resource& resource);
// What the resource holds before a frame.
Numbers initialContents(const Resource& resource, const Plan& plan);

// The values of a .npy file for this resource, as a shader would see them. Fails, at `place`,
// unless it has the resource's shape.
std::vector<double> readArray(const Path& file, const Resource& resource, const std::string& place);

// The relative L2 error. NaN if either side has one.
double outputError(const Numbers& actual, const Numbers& expected);

// What a few roundings of the type explain.
double defaultTolerance(NumberType type);

// Of a 2D image, with 0 to 1 as black to white, or for integers 0 to 255.
Picture pictureOf(const Resource& image, const Numbers& texels);

}  // namespace pyro::custom
