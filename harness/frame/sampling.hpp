// The ways to sample an image.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace pyro::frame {

enum class Filter : uint8_t { nearest, linear, lowest, highest };
enum class Wrap : uint8_t { clamp, repeat, mirror, mirrorOnce, border };
enum class Border : uint8_t { clear, black, white };

struct Sampling {
  Filter filter = Filter::linear;
  std::array<Wrap, 3> wraps{};  // along x, y and z
  Border border = Border::clear;
  bool blendsMips = false;
  uint8_t anisotropy = 1;
  bool countsTexels = false;  // Its coordinates are texels, and do not run from 0 to 1.

  // As in Unity, the words in a sampler's name say how it samples, as in sampler_PointRepeatU.
  static Sampling named(std::string_view name);
  // From words with underscores between them, as in point_repeat. Nothing if one is unknown.
  static std::optional<Sampling> parse(std::string_view text);
  static constexpr std::string_view words =
      "linear, point, trilinear, min or max; clamp, repeat, mirror, mirroronce or border, which "
      "may "
      "end in u, v or w; black or white; aniso2 to aniso16; unnormalized";

  bool reduces() const { return filter == Filter::lowest || filter == Filter::highest; }
  bool operator==(const Sampling&) const = default;
  // A number that no other way has.
  uint64_t key() const;
};

}  // namespace pyro::frame
