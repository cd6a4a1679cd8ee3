#include "explosion/files/initial_fields.hpp"

#include <cmath>

#include "base/error.hpp"
#include "base/npy.hpp"
#include "base/text.hpp"
#include "explosion/files/array_folder.hpp"
#include "explosion/files/resample.hpp"
#include "explosion/files/vdb.hpp"
#include "explosion/scene/codecs.hpp"
#include "explosion/world/fields.hpp"

namespace pyro::explosion {
namespace {

constexpr size_t maxFieldBytes = size_t{2048} << 20U;

Path sourceOf(const Setup& setup) {
  return setup.folder / setup.scene.initial.from;
}

bool isVdb(const Path& path) {
  return lowercase(path.extension().string()) == ".vdb";
}

std::vector<Volume<float>> readChannels(const Path& path, int channels) {
  const NpyArray array = parseNpy(readFile(path, maxFieldBytes), path.string());
  const std::vector<size_t>& shape = array.shape;
  const auto count = static_cast<size_t>(channels);
  if (array.values.empty() || shape.size() != (count == 1 ? 3 : 4) ||
      (count > 1 && shape[3] != count))
    throw InputError("{}: found the shape {}; expected [z, y, x{}]", path.string(),
                     shapeText(shape), count == 1 ? "" : ", 3");
  if (array.values.size() > maxCellsInFiles * count)
    throw InputError("{}: the shape {} has more cells than 512^3, which is the limit",
                     path.string(), shapeText(shape));
  std::vector volumes(count, Volume<float>(Grid(shape[2], shape[1], shape[0])));
  for (size_t i = 0; i < array.values.size(); ++i) {
    const float value = volumes[i % count].values[i / count] = static_cast<float>(array.values[i]);
    if (!std::isfinite(value)) throw InputError("{}: a value is NaN or infinite", path.string());
  }
  return volumes;
}

std::vector<float> readField(const Field& field, const ArrayFolder& folder, const Setup& setup) {
  const Air& air = setup.scene.initial;
  const Grid size = field.extent(setup);
  const glm::vec4 initial = field.initial(setup);
  std::vector<float> texels(4 * cellCount(size));
  for (size_t i = 0; i < texels.size(); ++i) texels[i] = initial[static_cast<int>(i % 4)];

  const bool isVelocity = field.name == "velocity";
  const auto load = [&](const Path& file, int firstChannel, int channels, double scale) {
    auto channel = static_cast<size_t>(firstChannel);
    for (Volume<float>& source : readChannels(file, channels)) {
      const Volume<float> values = resampled(std::move(source), size);
      for (size_t i = 0; i < values.values.size(); ++i) {
        const auto value = static_cast<float>(scale * values.values[i]);
        texels[4 * i + channel] = isVelocity ? value : std::max(value, 0.0F);
      }
      ++channel;
    }
  };
  int channel = 0;
  for (const Field::Part& part : field.parts) {
    const double scale = isVelocity                   ? air.velocityScale
                         : part.file == "temperature" ? air.temperatureScale
                                                      : 1;
    if (const auto file = folder.fileOf(part.file)) load(*file, channel, part.channels, scale);
    channel += part.channels;
  }
  for (int axis = 0; isVelocity && axis < 3; ++axis) {
    if (const auto file = folder.fileOfVelocityAlong(axis)) load(*file, axis, 1, air.velocityScale);
  }
  return texels;
}

}  // namespace

std::vector<Path> initialFilesOf(const Setup& setup) {
  const Path source = sourceOf(setup);
  if (!pathExists(source)) throw InputError("scene.initial.from: there is no {}", source.string());
  if (!isFolder(source)) {
    if (!isVdb(source))
      throw InputError("{}: scene.initial.from must be a .vdb file, or a folder of .npy fields",
                       source.string());
    requireSizeWithin(source, maxFieldBytes);
    return {source};
  }
  if (setup.scene.initial.offset != Vec3(0) || setup.scene.initial.zUp)
    throw InputError(
        "{}: .npy fields are stretched over the box; scene.initial.offset and z_up are for a .vdb "
        "file",
        source.string());
  std::vector<Path> files = ArrayFolder(source).usedFiles();
  if (files.empty())
    throw InputError(
        "{}: it has no density.npy, temperature.npy, fuel.npy or velocity.npy; with "
        "capture.fields, a run writes such folders under fields/",
        source.string());
  return files;
}

const InitialFields& initialFieldsOf(const Setup& setup) {
  static std::string knownKey;
  static InitialFields known;
  const std::string key =
      sourceOf(setup).string() + gridName(setup.grid) + gridName(setup.velocityGrid()) +
      oneLine(sceneCodec().write({.width = setup.scene.width, .initial = setup.scene.initial}));
  if (key == knownKey) return known;
  knownKey.clear();
  const auto read = [&](const Path& path) {
    const ArrayFolder folder(path);
    known = {readField(fieldNamed("velocity"), folder, setup),
             readField(fieldNamed("scalars"), folder, setup)};
  };
  if (initialFilesOf(setup).front() == sourceOf(setup)) {
    requireVdbProgram("reading " + sourceOf(setup).string());
    known.warnings = readVdb(sourceOf(setup), setup, read);
  } else {
    read(sourceOf(setup));
    if (const auto unused = ArrayFolder(sourceOf(setup)).unusedNames(); !unused.empty())
      known.warnings = {fmt::format(
          "{}: {} not read; a starting state has one array each of density, temperature, fuel, "
          "oxygen and velocity",
          sourceOf(setup).string(), someOf(unused) + (unused.size() > 1 ? " are" : " is"))};
  }
  knownKey = key;
  return known;
}

}  // namespace pyro::explosion
