#include "analysis/frame_difference.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>

namespace pyro {

namespace {

// For each level, how many pixels have no more than it in the channel.
std::array<double, 256> levelsUpTo(const Picture& picture, int channel) {
  std::array<double, 256> counts{};
  for (auto i = static_cast<size_t>(channel); i < picture.bytes.size(); i += Picture::channels)
    ++counts[picture.bytes[i]];
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  return counts;
}

// The earth mover's distance between the histograms, over that between the first and a flat picture
// of its median colour.
double toneChangeOf(const Picture& before, const Picture& after) {
  double moved = 0;
  double contrast = 0;
  for (int channel = 0; channel < Picture::channels; ++channel) {
    const std::array<double, 256> old = levelsUpTo(before, channel);
    const std::array<double, 256> now = levelsUpTo(after, channel);
    for (size_t level = 0; level < old.size(); ++level) {
      moved += std::abs(now[level] - old[level]);
      contrast += std::min(old[level], old.back() - old[level]);
    }
  }
  return moved / std::max(contrast, 1.0);
}

}  // namespace

FrameDifference differenceOf(const Picture& before, const Picture& after) {
  constexpr int block = 4;
  FrameDifference difference{.toneChange = toneChangeOf(before, after)};
  std::vector<int> blockSums;
  for (int y = 0; y < before.height; ++y) {
    if (y % block == 0) blockSums.assign(static_cast<size_t>(before.width) / block + 1, 0);
    for (int x = 0; x < before.width; ++x) {
      int levels = 0;
      for (int channel = 0; channel < Picture::channels; ++channel) {
        levels = std::max(levels, std::abs(after.at(x, y, channel) - before.at(x, y, channel)));
      }
      if (levels == 0) continue;
      const double sum = blockSums[static_cast<size_t>(x / block)] += levels;
      difference.worstBlock = std::max(difference.worstBlock, sum / (block * block));
      difference.mean += levels;
      ++difference.changedPixels;
    }
  }
  difference.mean /= before.width * before.height;
  return difference;
}

Picture sideBySide(const Picture& before, const Picture& after) {
  Picture sheet(3 * before.width, before.height);
  for (int y = 0; y < before.height; ++y) {
    for (int x = 0; x < before.width; ++x) {
      for (int channel = 0; channel < Picture::channels; ++channel) {
        const uint8_t old = sheet.at(x, y, channel) = before.at(x, y, channel);
        const uint8_t now = sheet.at(x + before.width, y, channel) = after.at(x, y, channel);
        sheet.at(x + 2 * before.width, y, channel) =
            static_cast<uint8_t>(std::min(255, 8 * std::abs(now - old)));
      }
    }
  }
  return sheet;
}

}  // namespace pyro
