#include "base/picture.hpp"

#include <png.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "base/error.hpp"
#include "base/grid.hpp"

namespace {

// zlib is faster than stb's own compressor, and its output smaller.
unsigned char* compressWithZlib(unsigned char* data, int length, int* packedLength, int /*level*/) {
  uLongf capacity = compressBound(static_cast<uLong>(length));
  auto* packed = static_cast<unsigned char*>(std::malloc(capacity));
  if (packed) compress(packed, &capacity, data, static_cast<uLong>(length));
  *packedLength = static_cast<int>(capacity);
  return packed;
}

}  // namespace

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_WRITE_NO_STDIO
#define STBIW_ZLIB_COMPRESS compressWithZlib
#include <stb_image_write.h>

namespace pyro {
namespace {

double luma(const Picture& picture, int x, int y) {
  return 0.299 * picture.at(x, y, 0) + 0.587 * picture.at(x, y, 1) + 0.114 * picture.at(x, y, 2);
}

double windowSimilarity(const Picture& a, const Picture& b, int left, int top, int side) {
  double sumA = 0;
  double sumB = 0;
  double squares = 0;
  double products = 0;
  for (int y = top; y < top + side; ++y) {
    for (int x = left; x < left + side; ++x) {
      const double lumaA = luma(a, x, y);
      const double lumaB = luma(b, x, y);
      sumA += lumaA;
      sumB += lumaB;
      squares += lumaA * lumaA + lumaB * lumaB;
      products += lumaA * lumaB;
    }
  }
  const double count = side * side;
  const double meanProduct = sumA * sumB / (count * count);
  const double meanSquares = (sumA * sumA + sumB * sumB) / (count * count);
  constexpr double c1 = 0.01 * 255 * 0.01 * 255;
  constexpr double c2 = 0.03 * 255 * 0.03 * 255;
  return (2 * meanProduct + c1) * (2 * (products / count - meanProduct) + c2) /
         ((meanSquares + c1) * (squares / count - meanSquares + c2));
}

}  // namespace

std::string encodePng(const Picture& picture) {
  // Trying all five filters on every row takes longer than the rest of the encoding.
  [[maybe_unused]] static const int subtractLeft = stbi_write_force_png_filter = 1;
  std::string encoded;
  const auto append = [](void* target, void* data, int size) {
    static_cast<std::string*>(target)->append(static_cast<char*>(data), static_cast<size_t>(size));
  };
  if (stbi_write_png_to_func(append, &encoded, picture.width, picture.height, Picture::channels,
                             picture.bytes.data(), 0) == 0) {
    throw WriteError("out of memory while encoding a PNG");
  }
  return encoded;
}

Picture decodePng(std::string_view bytes, std::string_view source) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  if (png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()) != 0) {
    if (std::max(image.width, image.height) > 16384) {
      png_image_free(&image);
      throw InputError("{}: the picture is larger than any frame", source);
    }
    image.format = PNG_FORMAT_RGB;
    Picture picture(static_cast<int>(image.width), static_cast<int>(image.height));
    if (png_image_finish_read(&image, nullptr, picture.bytes.data(), 0, nullptr) != 0) {
      return picture;
    }
  }
  throw InputError("{}: the PNG is damaged: {}", source, std::string_view(image.message));
}

Picture shrunk(const Picture& picture, int factor) {
  factor = std::min({factor, picture.width, picture.height});
  Picture small(picture.width / factor, picture.height / factor);
  const int area = factor * factor;
  for (int y = 0; y < small.height; ++y) {
    for (int x = 0; x < small.width; ++x) {
      for (int channel = 0; channel < Picture::channels; ++channel) {
        int sum = area / 2;
        for (int i = 0; i < area; ++i) {
          sum += picture.at(x * factor + i % factor, y * factor + i / factor, channel);
        }
        small.at(x, y, channel) = static_cast<uint8_t>(sum / area);
      }
    }
  }
  return small;
}

std::optional<double> differenceOverEffect(const Picture& a, const Picture& b,
                                           const Picture& backdrop) {
  // A haze fainter than this would only thin out the mean.
  constexpr int faintest = 3;
  int64_t sum = 0;
  int64_t values = 0;
  for (size_t pixel = 0; pixel < a.bytes.size(); pixel += Picture::channels) {
    int strength = 0;
    int difference = 0;
    for (size_t i = pixel; i < pixel + Picture::channels; ++i) {
      strength = std::max({strength, std::abs(a.bytes[i] - backdrop.bytes[i]),
                           std::abs(b.bytes[i] - backdrop.bytes[i])});
      difference += std::abs(a.bytes[i] - b.bytes[i]);
    }
    if (strength < faintest) continue;
    sum += difference;
    values += Picture::channels;
  }
  if (values == 0) return std::nullopt;
  return static_cast<double>(sum) / static_cast<double>(values);
}

double worstTileDifference(const Picture& a, const Picture& b) {
  constexpr int side = 8;
  double worst = 0;
  for (int top = 0; top < a.height; top += side) {
    for (int left = 0; left < a.width; left += side) {
      const Grid tile(std::min(side, a.width - left), std::min(side, a.height - top),
                      Picture::channels);
      int sum = 0;
      forEachCell(tile, [&](Cell at) {
        sum += std::abs(a.at(left + at.x, top + at.y, at.z) - b.at(left + at.x, top + at.y, at.z));
      });
      worst = std::max(worst, sum / static_cast<double>(cellCount(tile)));
    }
  }
  return worst;
}

double psnr(const Picture& a, const Picture& b) {
  int64_t squares = 0;
  for (size_t i = 0; i < a.bytes.size(); ++i) {
    const int64_t difference = a.bytes[i] - b.bytes[i];
    squares += difference * difference;
  }
  const double meanSquare = static_cast<double>(squares) / static_cast<double>(a.bytes.size());
  return squares == 0 ? 100 : std::min(100.0, 10 * std::log10(255.0 * 255.0 / meanSquare));
}

double ssim(const Picture& a, const Picture& b) {
  if (a == b) return 1;
  const int side = std::min({8, a.width, a.height});
  double sum = 0;
  int windows = 0;
  for (int top = 0; top + side <= a.height; top += 4) {
    for (int left = 0; left + side <= a.width; left += 4) {
      sum += windowSimilarity(a, b, left, top, side);
      ++windows;
    }
  }
  return sum / windows;
}

}  // namespace pyro
