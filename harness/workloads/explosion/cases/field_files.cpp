#include "explosion/cases/field_files.hpp"

#include "base/exr.hpp"
#include "base/npy.hpp"
#include "explosion/files/vdb.hpp"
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
    writeParts(folder, field, world.extent(field.name), world.readFlat(field));
}

// At the centres of the scalars' cells.
void writeFineVelocity(const Path& folder, const World& world) {
  const Field& field = fieldNamed("velocity");
  const Volume<reference::Vec4> coarse =
      reference::texelsOf(world.readFlat(field), world.extent(field.name));
  std::vector<float> texels;
  forEachCell(world.setup.grid, [&](Cell cell) {
    const glm::vec4 value = reference::sampleCoarse(coarse, world.setup, cell);
    texels.insert(texels.end(), {value.x, value.y, value.z, value.w});
  });
  writeParts(folder, field, world.setup.grid, texels);
}

// The fuel that burns in a second.
std::vector<float> flameOf(const std::vector<float>& scalars, const Combustion& fire) {
  using namespace reference;
  std::vector<float> flame;
  for (auto gas = scalars.begin(); gas != scalars.end(); gas += 4)
    flame.push_back(gas[temperature] > fire.ignition
                        ? static_cast<float>(fire.burnRate) * gas[fuel] * gas[oxygen]
                        : 0);
  return flame;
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
    if (field.name == "face_velocity" && !world.setup.settings.isStaggered()) continue;
    if (isCoarse && field.name == "velocity") {
      writeFineVelocity(folder, world);
    } else if (isCoarse && field.name == "solids") {
      writeFineSolids(folder, world);
    } else {
      writeField(folder, world, field);
    }
  }
}

void writeExr(const Path& path, const Simulation& simulation) {
  std::vector<glm::vec4> pixels = simulation.radiance();
  for (glm::vec4& pixel : pixels) pixel.w = 1 - pixel.w;
  writeFile(path, encodeExr(pixels, simulation.frameSize()));
}

void writeVolume(const Path& path, const World& world) {
  const Setup& setup = world.setup;
  writeVdb(path, setup.scene.cellSize(setup.grid),
           {"density", "temperature", "fuel", "flame", "velocity"}, [&](const Path& folder) {
             const Field& field = fieldNamed("scalars");
             const std::vector<float> scalars = world.read(field);
             writeParts(folder, field, setup.grid, scalars);
             writeNpy(folder / "flame.npy", npyShape(setup.grid),
                      flameOf(scalars, setup.scene.combustion));
             writeFineVelocity(folder, world);
           });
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
