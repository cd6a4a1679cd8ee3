#include "explosion/reference/state.hpp"

#include <variant>

namespace pyro::explosion::reference {
namespace {

using Member =
    std::variant<Volume<Vec3> State::*, Volume<Vec4> State::*, Scalar State::*, Mask State::*>;

const Member* memberNamed(std::string_view name) {
  static const std::map<std::string_view, Member> members{
      {"velocity", &State::velocity},
      {"scalars", &State::scalars},
      {"face_velocity", &State::faceVelocity},
      {"predicted_faces", &State::predictedFaces},
      {"gas", &State::gas},
      {"solid_contents", &State::solidContents},
      {"predicted_velocity", &State::predictedVelocity},
      {"predicted_scalars", &State::predictedScalars},
      {"curl", &State::curl},
      {"burn", &State::burn},
      {"carried_burn", &State::carriedBurn},
      {"solids", &State::solid},
      {"rhs", &State::rhs},
      {"pressure", &State::pressure},
      {"kept_pressure", &State::keptPressure},
      {"shadow", &State::shadow},
      {"smoke_map", &State::smokeMap},
      {"lamps", &State::lamps},
      {"radiance", &State::radiance}};
  const auto found = members.find(name);
  return found == members.end() ? nullptr : &found->second;
}

template <class T>
Volume<Vec4> widened(const Volume<T>& values) {
  return Volume<Vec4>::from(values.grid, [&](Cell cell) {
    if constexpr (std::is_arithmetic_v<T>) return Vec4(values[cell], 0, 0, 0);
    if constexpr (std::is_same_v<T, Vec3>) return Vec4(values[cell], 0);
    if constexpr (std::is_same_v<T, Vec4>) return values[cell];
  });
}

template <class T>
void narrow(const Volume<Vec4>& texels, Volume<T>& values) {
  if constexpr (std::is_arithmetic_v<T>) {
    values = Volume<T>::from(texels.grid, [&](Cell cell) { return texels[cell].x; });
  } else {
    values = texels.as<T>();
  }
}

}  // namespace

Volume<Vec4> texelsOf(const std::vector<float>& floats, Grid size) {
  Volume<Vec4> texels(size);
  const auto channels = static_cast<int>(floats.size() / cellCount(size));
  auto next = floats.begin();
  for (Vec4& texel : texels.values) {
    for (int channel = 0; channel < channels; ++channel) texel[channel] = *next++;
  }
  return texels;
}

Volume<Vec4> State::field(std::string_view name) const {
  if (const Member* member = memberNamed(name))
    return std::visit([&](auto each) { return widened(this->*each); }, *member);
  const auto other = others.find(name);
  return other == others.end() ? Volume<Vec4>(setup.grid) : other->second;
}

void State::setField(std::string_view name, const Volume<Vec4>& values) {
  if (const Member* member = memberNamed(name))
    return std::visit([&](auto each) { narrow(values, this->*each); }, *member);
  others[std::string(name)] = values;
}

}  // namespace pyro::explosion::reference
