#include "explosion/measure/field_files.hpp"

#include "base/npy.hpp"
#include "explosion/reference/state.hpp"

namespace pyro::explosion {
namespace {

void writeParts(const Path& folder, const Field& field, Grid size,
                const std::vector<float>& texels) {
  int first = 0;
  for (const auto& [channels, file] : field.parts) {
    std::vector<size_t> shape = npyShape(size);
    if (field.storage == Field::Storage::floatPixels) shape.erase(shape.begin());
    if (channels > 1) shape.push_back(static_cast<size_t>(channels));
    if (!file.empty())
      writeNpy(folder / (std::string(file) + ".npy"), shape,
               channelsOf(texels, field.channels, first, channels));
    first += channels;
  }
}

void writeField(const Path& folder, const World& world, const Field& field) {
  if (world.has(field.name) &&
      !std::ranges::all_of(field.parts, &std::string_view::empty, &Field::Part::file))
    writeParts(folder, field, world.extent(field.name), world.read(field));
}

// At the centres of the scalars' cells.
void writeFineVelocity(const Path& folder, const World& world) {
  const Field& field = fieldNamed("velocity");
  const Volume<reference::Vec4> coarse =
      reference::texelsOf(world.read(field), world.extent(field.name));
  std::vector<float> texels;
  forEachCell(world.setup.grid, [&](Cell cell) {
    const glm::vec4 value = reference::sampleCoarse(coarse, world.setup, cell);
    texels.insert(texels.end(), {value.x, value.y, value.z, value.w});
  });
  writeParts(folder, field, world.setup.grid, texels);
}

// Those in which the scalars are clean air.
void writeFineSolids(const Path& folder, const World& world) {
  const Mask solids = reference::solidsOf(world.setup, world.time());
  writeParts(folder, fieldNamed("solids"), solids.grid, solids.as<float>().values);
}

}  // namespace

void writeSolve(const Path& folder, const World& world) {
  for (const char* name : {"rhs", "pressure", "solids"})
    writeField(folder, world, fieldNamed(name));
}

void writeFields(const Path& folder, Simulation& simulation) {
  const World& world = simulation.world();
  const bool isCoarse = world.setup.settings.gridRatio() > 1;
  for (const Field& field : allFields()) {
    if (isCoarse && field.name == "velocity") {
      writeFineVelocity(folder, world);
    } else if (isCoarse && field.name == "solids") {
      writeFineSolids(folder, world);
    } else {
      writeField(folder, world, field);
    }
  }
}

std::vector<std::string> arrayNames() {
  std::vector<std::string> names;
  for (const Field& field : allFields()) {
    for (const Field::Part& part : field.parts) {
      if (!part.file.empty()) names.emplace_back(part.file);
    }
  }
  return names;
}

}  // namespace pyro::explosion
