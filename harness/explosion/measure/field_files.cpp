#include "explosion/measure/field_files.hpp"

#include "base/npy.hpp"

namespace pyro::explosion {
namespace {

void writeField(const Path& folder, const World& world, const Field& field) {
  if (!world.has(field.name) ||
      std::ranges::all_of(field.parts, &std::string_view::empty, &Field::Part::file))
    return;
  const std::vector<float> texels = world.read(field);
  int first = 0;
  for (const auto& [channels, file] : field.parts) {
    std::vector<size_t> shape = npyShape(world.extent(field.name));
    if (field.storage == Field::Storage::floatPixels) shape.erase(shape.begin());
    if (channels > 1) shape.push_back(static_cast<size_t>(channels));
    if (!file.empty())
      writeNpy(folder / (std::string(file) + ".npy"), shape,
               channelsOf(texels, field.channels, first, channels));
    first += channels;
  }
}

}  // namespace

void writeSolve(const Path& folder, const World& world) {
  for (const char* name : {"rhs", "pressure", "solids"})
    writeField(folder, world, fieldNamed(name));
}

void writeFields(const Path& folder, Simulation& simulation) {
  for (const Field& field : allFields()) writeField(folder, simulation.world(), field);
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
