// Reading pictures as data: the numbers that a file stores, with no change of colour space.
#pragma once

#include <string_view>
#include <vector>

namespace pyro {

struct ImageSize {
  size_t width = 0;
  size_t height = 0;
};

struct Pixels {
  // Red, green, blue and alpha, row by row from the top. Grey fills the first three, and a missing
  // alpha is opaque.
  std::vector<float> values;
  float white = 1;  // the value that stands for full brightness: 1, 255 or 65535
};

// Both fail before decoding unless the picture has the size.
Pixels readPngPixels(std::string_view bytes, std::string_view source, ImageSize size);
Pixels readExrPixels(std::string_view bytes, std::string_view source, ImageSize size);

}  // namespace pyro
