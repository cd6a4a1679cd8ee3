// The names under which tools save the fields of a fire, as the grids of a VDB or as .npy files.
// Letter case does not count. In each list, an earlier name wins over a later one.
#pragma once

#include <string>
#include <vector>

namespace pyro {

// `field` is fuel, oxygen, temperature, density or velocity.
inline std::vector<std::string> namesOfVolume(const std::string& field) {
  if (field == "density") return {field, "smoke"};
  if (field == "temperature") return {field, "heat"};
  if (field == "velocity") return {field, "vel", "v"};
  return {field};
}

// Houdini may save the velocity as three volumes.
inline std::vector<std::string> namesOfVelocityAlong(int axis) {
  const std::string letter(1, "xyz"[axis]);
  return {"vel." + letter, "vel_" + letter, "velocity." + letter, "velocity_" + letter};
}

}  // namespace pyro
