#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pyro {

// 8-bit sRGB, row by row from the top.
struct Picture {
  static constexpr int channels = 3;

  int width = 0;
  int height = 0;
  std::vector<uint8_t> bytes;

  Picture() = default;
  Picture(int columns, int rows) : width(columns), height(rows), bytes(indexOf(0, rows, 0)) {}

  uint8_t& at(int x, int y, int channel) { return bytes[indexOf(x, y, channel)]; }
  uint8_t at(int x, int y, int channel) const { return bytes[indexOf(x, y, channel)]; }
  bool operator==(const Picture&) const = default;

 private:
  size_t indexOf(int x, int y, int channel) const {
    return static_cast<size_t>((int64_t{y} * width + x) * channels + channel);
  }
};

std::string encodePng(const Picture& picture);
Picture decodePng(std::string_view bytes, std::string_view source);

// Each side divided by `factor`, by averaging.
Picture shrunk(const Picture& picture, int factor);

// The mean absolute difference of two pictures in levels, over the pixels at which either differs
// from the backdrop. Nothing if there are none.
std::optional<double> differenceOverEffect(const Picture& a, const Picture& b,
                                           const Picture& backdrop);

// The mean absolute difference of two pictures in levels, in the tile of 8x8 pixels where it is
// largest.
double worstTileDifference(const Picture& a, const Picture& b);

// Peak signal-to-noise ratio in dB, at most 100, of two pictures of one size.
double psnr(const Picture& a, const Picture& b);
// Mean structural similarity (Wang et al. 2004) of the luma, over 8x8 windows 4 pixels apart.
double ssim(const Picture& a, const Picture& b);

}  // namespace pyro
