#include "base/image_files.hpp"

#include <png.h>
#include <tinyexr.h>

#include <cstring>
#include <memory>

#include "base/error.hpp"
#include "base/scope_exit.hpp"

namespace pyro {
namespace {

void requireSize(std::string_view source, int64_t width, int64_t height, ImageSize size) {
  if (std::cmp_not_equal(width, size.width) || std::cmp_not_equal(height, size.height))
    throw InputError("{} has {} rows of {} pixels; expected {} rows of {}", source, height, width,
                     size.height, size.width);
}

[[noreturn]] void refusePng(png_structp png, const char* cause) {
  throw InputError("{}: the PNG is damaged: {}",
                   *static_cast<std::string_view*>(png_get_error_ptr(png)), cause);
}

void takePngBytes(png_structp png, png_bytep target, size_t count) {
  auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (rest.size() < count) refusePng(png, "it is cut off");
  std::memcpy(target, rest.data(), count);
  rest.remove_prefix(count);
}

}  // namespace

Pixels readPngPixels(std::string_view bytes, std::string_view source, ImageSize size) {
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &source, refusePng,
                                           [](png_structp, const char*) {});
  png_infop info = png_create_info_struct(png);
  const ScopeExit release([&] { png_destroy_read_struct(&png, &info, nullptr); });
  png_set_read_fn(png, &bytes, takePngBytes);
  png_read_info(png, info);
  requireSize(source, png_get_image_width(png, info), png_get_image_height(png, info), size);
  const bool isDeep = png_get_bit_depth(png, info) == 16;
  png_set_expand(png);
  png_set_gray_to_rgb(png);
  png_set_add_alpha(png, 0xFFFF, PNG_FILLER_AFTER);
  const size_t rowBytes = size.width * (isDeep ? 8 : 4);
  std::vector<png_byte> levels(size.height * rowBytes);
  std::vector<png_bytep> rows(size.height);
  for (size_t y = 0; y < size.height; ++y) rows[y] = &levels[y * rowBytes];
  png_read_image(png, rows.data());

  Pixels pixels{std::vector<float>(4 * size.width * size.height), isDeep ? 65535.0F : 255.0F};
  for (size_t i = 0; i < pixels.values.size(); ++i)
    pixels.values[i] =
        static_cast<float>(isDeep ? 256 * levels[2 * i] + levels[2 * i + 1] : levels[i]);
  return pixels;
}

Pixels readExrPixels(std::string_view bytes, std::string_view source, ImageSize size) {
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  const char* cause = nullptr;
  const auto require = [&](int result) {
    const std::unique_ptr<const char, decltype(&FreeEXRErrorMessage)> owner(
        std::exchange(cause, nullptr), &FreeEXRErrorMessage);
    if (result != TINYEXR_SUCCESS)
      throw InputError("{}: the EXR cannot be read: {}", source,
                       owner ? owner.get() : "it is no EXR file");
  };
  EXRVersion version{};
  EXRHeader header{};
  const ScopeExit release([&] { FreeEXRHeader(&header); });
  require(ParseEXRVersionFromMemory(&version, data, bytes.size()));
  require(ParseEXRHeaderFromMemory(&header, &version, data, bytes.size(), &cause));
  const EXRBox2i& window = header.data_window;
  requireSize(source, int64_t{window.max_x} - window.min_x + 1,
              int64_t{window.max_y} - window.min_y + 1, size);
  float* values = nullptr;
  int width = 0;
  int height = 0;
  require(LoadEXRFromMemory(&values, &width, &height, data, bytes.size(), &cause));
  const std::unique_ptr<float, decltype(&std::free)> owner(values, &std::free);
  Pixels pixels{{values, values + 4 * size.width * size.height}};
  // The library puts a lone channel into alpha too.
  for (size_t i = 3; header.num_channels == 1 && i < pixels.values.size(); i += 4)
    pixels.values[i] = 1;
  return pixels;
}

}  // namespace pyro
