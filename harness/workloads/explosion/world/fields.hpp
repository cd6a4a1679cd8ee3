#pragma once

#include <algorithm>
#include <glm/vec4.hpp>
#include <string_view>
#include <vector>

#include "explosion/scene/setup.hpp"
#include "gpu/memory.hpp"

namespace pyro::explosion {

// One named array of a simulation. Allocation, snapshots, the bindings and the traffic of passes,
// the exported files and `verify` all follow from these.
struct Field {
  enum class Storage {
    image,
    imagePair,    // a pass that reads it and writes it gets the other image to write
    lastChannel,  // of the field that it lies `within`
    solverArray,  // in the precision and the layout of the solver
    solidBits,
    lookupTable,   // an FP16 image at either precision: only that can be filtered on every device
    packedPixels,  // RGBA8 in a buffer
    floatPixels    // in a buffer, and only if Output asks for it
  };
  enum class Role {
    state,    // carried from step to step
    scratch,  // exists only if a pass of the frame writes it
    picture   // exists only if the simulation is rendered
  };
  // With sparse storage, the fields on the first two lie in blocks. That of the faces is one longer
  // than the velocity's grid, and the whole box has a single value. That and the lamps are in FP32.
  enum class On {
    scalarsGrid,
    shadowGrid,
    velocityGrid,
    faceGrid,
    wholeBox,
    smokeMap,
    lamps,
    pixels,
    temperatures
  };
  // Channels that share a unit, and so are judged together.
  struct Part {
    int channels = 1;
    std::string_view file{};  // its name as a .npy file; empty if it is not exported
  };

  std::string_view name;
  Role role = Role::scratch;
  On on = On::scalarsGrid;
  Storage storage = Storage::image;
  int channels = 1;  // 1 or 4
  std::vector<Part> parts{{channels}};

  // The field whose memory it uses.
  std::string_view within{};
  glm::vec4 (*initial)(const Setup&) = nullptr;
  // For state that only some settings have.
  bool (*onlyWith)(const Settings&) = nullptr;

  bool isStateWith(const Settings& settings) const {
    return role == Role::state && (!onlyWith || onlyWith(settings));
  }
  bool followsVelocity() const { return on == On::velocityGrid || on == On::faceGrid; }

  shader::Format format(const Settings& settings) const;
  Grid extent(const Setup& setup) const;
  bool liesInBlocks(const Settings& settings) const {
    return settings.isSparse() && (on == On::scalarsGrid || on == On::shadowGrid);
  }
  // The solids of an adaptive velocity stay dense, at a bit a cell.
  bool liesInLevels(const Settings& settings) const {
    return settings.isAdaptive() && on == On::velocityGrid && storage != Storage::solidBits;
  }
  // Of its values on the host, which in levels are a stack.
  Grid hostExtent(const Setup& setup) const {
    return liesInLevels(setup.settings) ? setup.levelShape().stack() : extent(setup);
  }
};

const std::vector<Field>& allFields();
// Fails if there is none.
const Field& fieldNamed(std::string_view name);

// Of texels with `channels` each, `count` channels from `first` on.
std::vector<float> channelsOf(const std::vector<float>& texels, int channels, int first, int count);

}  // namespace pyro::explosion
