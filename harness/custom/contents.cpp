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

Numbers initialContents(const Resource& resource, const Plan& plan) {
  const NumberType type = resource.format.type;
  Numbers numbers(type, resource.count());
  const size_t count = numbers.size();
  if (resource.file) {
    const Path file = plan.folder / *resource.file;
    const std::vector<double> values = readArray(file, resource, resource.place + ".from");
    for (size_t i = 0; i < count; ++i) {
      if (!holds(type, values[i]))
        throw InputError("{}.from: {} has {}, which {} cannot hold", resource.place, file.string(),
                         values[i] * traitsOf(type).unit, resource.kind());
      numbers.set(i, values[i]);
    }
  } else if (resource.seed) {
    Random random(*resource.seed);
    const bool isInteger = traitsOf(type).isInteger();
    for (size_t i = 0; i < count; ++i) {
      const double value = random.between(resource.range.x, resource.range.y);
      numbers.set(i, isInteger ? std::floor(value) : value);
    }
  } else if (std::ranges::any_of(resource.fill, [](double value) { return value != 0; })) {
    for (size_t i = 0; i < count; ++i) numbers.set(i, resource.fill[i % resource.fill.size()]);
  }
  return numbers;
}

double outputError(const Numbers& actual, const std::function<double(size_t)>& expected) {
  double differences = 0;
  double squares = 0;
  for (size_t i = 0, count = actual.size(); i < count; ++i) {
    const double value = actual.at(i);
    const double wanted = expected(i);
    // An infinity is right where it is expected, as in a field of distances.
    if (value != wanted) differences += (value - wanted) * (value - wanted);
    if (!std::isinf(wanted)) squares += wanted * wanted;
  }
  return differences == 0 ? 0 : std::sqrt(differences / squares);
}

double defaultTolerance(NumberType type) {
  if (traitsOf(type).isInteger()) return 0;
  return type == NumberType::float16 || traitsOf(type).bytes == 1 ? 1e-2 : 1e-4;
}

Picture pictureOf(const Resource& image, const Numbers& texels) {
  Picture picture(image.size().x, image.size().y);
  const auto channels = static_cast<size_t>(image.format.channels);
  const double scale = traitsOf(image.format.type).isInteger() ? 1 : 255;
  for (size_t i = 0; i < picture.bytes.size(); ++i) {
    // One channel is grey, and two have no blue.
    const size_t channel = channels == 1 ? 0 : i % Picture::channels;
    const double level =
        channel < channels ? scale * texels.at(i / Picture::channels * channels + channel) : 0;
    picture.bytes[i] = static_cast<uint8_t>(std::fmin(std::fmax(std::round(level), 0), 255));
  }
  return picture;
}

}  // namespace pyro::custom
