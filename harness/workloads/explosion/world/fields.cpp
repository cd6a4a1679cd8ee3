#include "explosion/world/fields.hpp"

#include "base/error.hpp"
#include "shared/params.h"

namespace pyro::explosion {
namespace {

glm::vec4 initialVelocity(const Setup& setup) {
  return {setup.scene.initial.velocity, 0};
}

glm::vec4 initialScalars(const Setup& setup) {
  const Air& air = setup.scene.initial;
  return {air.fuel, air.oxygen, air.temperature, air.density};
}

}  // namespace

const std::vector<Field>& allFields() {
  using enum Field::On;
  using enum Field::Role;
  using enum Field::Storage;
  static const std::vector<Field> fields{
      {.name = "velocity",
       .role = state,
       .on = velocityGrid,
       .storage = imagePair,
       .channels = 4,
       .parts = {{3, "velocity"}},
       .initial = initialVelocity},
      {.name = "scalars",
       .role = state,
       .storage = imagePair,
       .channels = 4,
       .parts = {{1, "fuel"}, {1, "oxygen"}, {1, "temperature"}, {1, "density"}},
       .initial = initialScalars},
      // See kernels/lib/staggered.glsl. With it, `velocity` follows from this.
      {.name = "face_velocity",
       .role = state,
       .on = faceGrid,
       .storage = imagePair,
       .channels = 4,
       .parts = {{3, "face_velocity"}, {1}},
       .onlyWith = [](const Settings& each) { return each.isStaggered() || each.conserves(); }},
      {.name = "predicted_faces", .on = faceGrid, .channels = 4, .parts = {{3}}},
      // How much a cell holds between the sweeps of conservative advection.
      {.name = "gas", .storage = imagePair},
      // The sum of the scalars in the solids, before those sweeps.
      {.name = "solid_contents", .on = wholeBox, .channels = 4, .parts = {{1}, {1}, {1}, {1}}},
      {.name = "predicted_velocity", .on = velocityGrid, .channels = 4, .parts = {{3}}},
      {.name = "predicted_scalars", .channels = 4, .parts = {{1}, {1}, {1}, {1}}},
      // Vorticity times the cell size, and its magnitude.
      {.name = "curl", .on = velocityGrid, .channels = 4, .within = "predicted_velocity"},
      // The fuel that burnt in this step. From the buoyancy to the divergence it travels with the
      // velocity.
      {.name = "burn"},
      {.name = "carried_burn", .on = velocityGrid, .storage = lastChannel, .within = "velocity"},
      {.name = "solids", .on = velocityGrid, .storage = solidBits, .parts = {{1, "solid"}}},
      {.name = "rhs", .on = velocityGrid, .storage = solverArray, .parts = {{1, "rhs"}}},
      {.name = "pressure",
       .role = state,
       .on = velocityGrid,
       .storage = solverArray,
       .parts = {{1, "pressure"}}},
      // The blocks of an adaptive velocity change, so its pressure waits here for the next step.
      {.name = "kept_pressure",
       .role = state,
       .on = velocityGrid,
       .storage = lastChannel,
       .within = "velocity",
       .onlyWith = [](const Settings& each) { return each.isAdaptive(); }},
      {.name = "shadow", .role = picture, .on = shadowGrid, .storage = imagePair},
      // See kernels/render/map_smoke.comp.
      {.name = "smoke_map", .role = picture, .on = smokeMap},
      {.name = "blackbody",
       .role = picture,
       .on = temperatures,
       .storage = lookupTable,
       .channels = 4},
      // See kernels/render/gather_glow.comp.
      {.name = "lamps", .role = picture, .on = lamps, .channels = 4},
      {.name = "frame",
       .role = picture,
       .on = pixels,
       .storage = packedPixels,
       .channels = 4,
       .parts = {}},
      // Linear RGB, and the share of the background that shows through.
      {.name = "radiance",
       .role = picture,
       .on = pixels,
       .storage = floatPixels,
       .channels = 4,
       .parts = {{3, "radiance"}, {1}}},
  };
  return fields;
}

const Field& fieldNamed(std::string_view name) {
  const auto found = std::ranges::find(allFields(), name, &Field::name);
  if (found == allFields().end()) throw Error("no field is named {}", name);
  return *found;
}

std::vector<float> channelsOf(const std::vector<float>& texels, int channels, int first,
                              int count) {
  std::vector<float> values;
  values.reserve(texels.size() / static_cast<size_t>(channels) * static_cast<size_t>(count));
  for (auto texel = texels.begin(); texel != texels.end(); texel += channels)
    values.insert(values.end(), texel + first, texel + first + count);
  return values;
}

Grid Field::extent(const Setup& setup) const {
  switch (on) {
    case On::shadowGrid:
      return setup.shadowGrid();
    case On::velocityGrid:
      return setup.velocityGrid();
    case On::faceGrid:
      return setup.velocityGrid() + 1;
    case On::wholeBox:
      return Grid(1);
    case On::smokeMap:
      return setup.settings.isSparse() ? Grid(1)
                                       : (setup.grid + SMOKE_MAP_CELLS - 1) / SMOKE_MAP_CELLS;
    case On::lamps:
      return {LAMPS_ACROSS, LAMPS_ACROSS, 2};
    case On::pixels:
      return {setup.frameSize, 1};
    case On::temperatures:
      return {BLACKBODY_ENTRIES, 1, 1};
    default:
      return setup.grid;
  }
}

shader::Format Field::format(const Settings& settings) const {
  if (on == On::wholeBox || on == On::lamps) return shader::Format::ofFloats(channels, false);
  if (storage == Storage::solverArray)
    return shader::Format::ofFloats(channels, settings.halfPressure());
  return shader::Format::ofFloats(channels,
                                  storage == Storage::lookupTable || settings.halfFields());
}

}  // namespace pyro::explosion
