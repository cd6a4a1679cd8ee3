#include "explosion/scene/blackbody.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <cmath>
#include <vector>

namespace pyro::explosion {
namespace {

// The CIE 1931 observer, by the fit of Wyman, Sloan and Shirley (JCGT 2(2), 2013).
Vec3 observer(double nanometres) {
  const auto lobe = [&](double peak, double widthBelow, double widthAbove) {
    const double distance = (nanometres - peak) / (nanometres < peak ? widthBelow : widthAbove);
    return std::exp(-0.5 * distance * distance);
  };
  return {1.056 * lobe(599.8, 37.9, 31.0) + 0.362 * lobe(442.0, 16.0, 26.7) -
              0.065 * lobe(501.1, 20.4, 26.2),
          0.821 * lobe(568.8, 46.9, 40.5) + 0.286 * lobe(530.9, 16.3, 31.1),
          1.217 * lobe(437.0, 11.8, 36.0) + 0.681 * lobe(459.0, 26.0, 13.8)};
}

// Planck's law as CIE XYZ, up to a constant factor.
Vec3 tristimulus(double kelvin) {
  constexpr double secondRadiationConstant = 1.438777e7;  // nm K
  // For each wavelength, the part that does not depend on the temperature.
  static const auto weights = [] {
    std::vector<std::pair<int, Vec3>> all;
    for (int nanometres = 380; nanometres <= 780; nanometres += 5) {
      const double squared = nanometres * nanometres;
      all.emplace_back(nanometres, observer(nanometres) / (squared * squared * nanometres));
    }
    return all;
  }();
  Vec3 sum(0);
  for (const auto& [nanometres, weight] : weights)
    sum += weight / std::expm1(secondRadiationConstant / (nanometres * kelvin));
  return sum;
}

}  // namespace

Vec3 glow(double kelvin) {
  // From embers to the fireball's core the true luminance spans seven decades. The exponent
  // compresses that to what one exposure can show. It leaves the colour as it is.
  constexpr double compression = 0.4;
  constexpr double unitBrightnessKelvin = 1350;
  static const double unitLuminance = tristimulus(unitBrightnessKelvin).y;

  const Vec3 xyz = tristimulus(kelvin);
  const Vec3 rgb(glm::dot(xyz, {3.2406, -1.5372, -0.4986}),
                 glm::dot(xyz, {-0.9689, 1.8758, 0.0415}),
                 glm::dot(xyz, {0.0557, -0.2040, 1.0570}));
  return glm::max(rgb, 0.0) / xyz.y * std::pow(xyz.y / unitLuminance, compression);
}

}  // namespace pyro::explosion
