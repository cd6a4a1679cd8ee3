#include "custom/contents.hpp"

#include <cmath>

#include "base/npy.hpp"
#include "base/random.hpp"
#include "custom/data_files.hpp"

namespace pyro::custom {
namespace {

// Each texel of a mip level is the mean of those of the first level that it covers.
Numbers shrunkTo(const Resource& level, const Resource& first, const Numbers& texels) {
  const Grid large = std::get<frame::Image>(first.view()).size;
  const Grid small = std::get<frame::Image>(level.view()).size;
  const auto channels = static_cast<size_t>(level.format.channels);
  std::vector<double> sums(level.count());
  std::vector<double> counts(level.count());
  forEachValue(
      [&](size_t index, double value) {
        const auto texel = static_cast<int64_t>(index / channels);
        const glm::vec<3, int64_t> from(texel % large.x, texel / large.x % large.y,
                                        texel / large.x / large.y);
        // The layers go on along z.
        const auto place = static_cast<size_t>(
            (from.z * small.z / large.z * small.y + from.y * small.y / large.y) * small.x +
            from.x * small.x / large.x);
        sums[place * channels + index % channels] += value;
        ++counts[place * channels + index % channels];
      },
      &texels);
  Numbers means(level.format.type, level.count());
  changeEachValue(means,
                  [&](size_t index, double /*zero*/) { return sums[index] / counts[index]; });
  return means;
}

Numbers retyped(Numbers numbers, NumberType type) {
  Numbers other(type, 0);
  other.bytes() = std::move(numbers.bytes());
  return other;
}

// The variants of a scenario mostly share their inputs, and drawing a large one takes longer than
// timing it. So the latest are kept.
Numbers randomNumbers(NumberType type, size_t count, uint64_t seed, double low, double high) {
  constexpr size_t mostKeptBytes = size_t{64} << 20U;
  thread_local std::map<std::tuple<NumberType, size_t, uint64_t, double, double>, Numbers> kept;
  const std::tuple key(type, count, seed, low, high);
  if (const auto found = kept.find(key); found != kept.end()) return found->second;

  Numbers numbers(type, count);
  Random random(seed);
  const bool isInteger = traitsOf(type).isInteger();
  changeEachValue(numbers, [&](size_t /*index*/, double /*zero*/) {
    const double value = random.between(low, high);
    return isInteger ? std::floor(value) : value;
  });
  size_t bytes = numbers.bytes().size();
  if (bytes > mostKeptBytes) return numbers;
  for (const auto& each : kept) bytes += each.second.bytes().size();
  if (bytes > mostKeptBytes) kept.clear();
  return kept.emplace(key, std::move(numbers)).first->second;
}

}  // namespace

bool startsAsZeros(const Resource& resource) {
  const Contents& contents = resource.contents;
  return !contents.file && !contents.seed &&
         std::ranges::all_of(contents.fill, [](double value) { return value == 0; });
}

Numbers initialContents(const Resource& resource, const Plan& plan) {
  const Contents& contents = resource.contents;
  if (contents.file) {
    const Resource& source = *(&resource - (contents.isShrunk ? resource.mip : 0));
    Numbers data = readData(*contents.file, source, plan.folder, source.format.type);
    return contents.isShrunk ? shrunkTo(resource, source, data) : std::move(data);
  }
  const size_t count = resource.bytes() / traitsOf(resource.type()).bytes;
  if (contents.seed) {
    return retyped(
        randomNumbers(resource.type(), count, *contents.seed, contents.range.x, contents.range.y),
        resource.format.type);
  }
  Numbers numbers(resource.type(), count);
  if (!startsAsZeros(resource)) {
    changeEachValue(numbers, [&](size_t index, double /*zero*/) {
      return contents.fill[index % contents.fill.size()];
    });
  }
  return retyped(std::move(numbers), resource.format.type);
}

void writeContents(const Path& file, const Resource& resource, const Numbers& contents) {
  if (!resource.wideType) return writeNpy(file, resource.fileShape(), contents);
  writeNpy(file, resource.fileShape(), retyped(contents, *resource.wideType));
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
