#include "custom/contents.hpp"

#include <cmath>

#include "base/error.hpp"
#include "base/npy.hpp"
#include "base/random.hpp"

namespace pyro::custom {

std::vector<double> readArray(const Path& file, const Resource& resource,
                              const std::string& place) {
  // Room for its header, and for float64 in place of any type.
  constexpr size_t longestHeader = 65536;
  std::error_code missing;
  const size_t bytes = std::filesystem::file_size(file, missing);
  if (missing) throw InputError("{}: cannot read {}: {}", place, file.string(), missing.message());
  const std::string wanted = shapeText(resource.arrayShape());
  if (bytes > resource.count() * sizeof(double) + longestHeader)
    throw InputError("{}: {} has {} bytes, which is more than the shape {} can fill", place,
                     file.string(), bytes, wanted);
  NpyArray array = parseNpy(readFile(file), file.string());
  if (array.shape != resource.arrayShape())
    throw InputError("{}: {} has the shape {}, but {} has {}", place, file.string(),
                     shapeText(array.shape), resource.name, wanted);
  // Integers are the levels of a normalized image.
  if (array.kind == NpyArray::Kind::integer) {
    for (double& value : array.values) value /= traitsOf(resource.format.type).unit;
  }
  return std::move(array.values);
}

bool startsAsZeros(const Resource& resource) {
  return !resource.file && !resource.seed &&
         std::ranges::all_of(resource.fill, [](double value) { return value == 0; });
}

Numbers initialContents(const Resource& resource, const Plan& plan) {
  const NumberType type = resource.format.type;
  Numbers numbers(type, resource.count());
  if (resource.file) {
    const Path file = plan.folder / *resource.file;
    const std::vector<double> values = readArray(file, resource, resource.place + ".from");
    for (const double value : values) {
      if (!holds(type, value))
        throw InputError("{}.from: {} has {}, which {} cannot hold", resource.place, file.string(),
                         value * traitsOf(type).unit, resource.kind());
    }
    numbers.write(0, values);
  } else if (resource.seed) {
    Random random(*resource.seed);
    const bool isInteger = traitsOf(type).isInteger();
    changeEachValue(numbers, [&](size_t /*index*/, double /*zero*/) {
      const double value = random.between(resource.range.x, resource.range.y);
      return isInteger ? std::floor(value) : value;
    });
  } else if (!startsAsZeros(resource)) {
    changeEachValue(numbers, [&](size_t index, double /*zero*/) {
      return resource.fill[index % resource.fill.size()];
    });
  }
  return numbers;
}

Picture pictureOf(const Resource& image, const Numbers& texels) {
  Picture picture(static_cast<int>(image.shape[1]), static_cast<int>(image.shape[0]));
  const auto channels = static_cast<size_t>(image.format.channels);
  const double scale = traitsOf(image.format.type).isInteger() ? 1 : 255;
  std::vector<double> values(texels.size());
  texels.read(0, values);
  for (size_t i = 0; i < picture.bytes.size(); ++i) {
    // One channel is grey, and two have no blue.
    const size_t channel = channels == 1 ? 0 : i % Picture::channels;
    const double level =
        channel < channels ? scale * values[i / Picture::channels * channels + channel] : 0;
    picture.bytes[i] = static_cast<uint8_t>(std::fmin(std::fmax(std::round(level), 0), 255));
  }
  return picture;
}

}  // namespace pyro::custom
