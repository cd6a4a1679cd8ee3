#include "custom/guesses.hpp"

#include <fmt/format.h>

#include <regex>

#include "base/text.hpp"
#include "custom/expression.hpp"

namespace pyro::custom {
namespace {

using shader::Kind;

// What to set the width of the group to, if its author has left that to a constant.
std::optional<int> openWidthOf(const shader::Interface& interface) {
  for (const auto& [names, id, type, largestDefault, firstDefault] : interface.constants) {
    if (id != interface.groupIds[0]) continue;
    if (names.front() == "local_size_x") return interface.group.y > 1 ? 8 : 64;
    // A constant of the author's shares its id, and may have the width that is meant.
    if (interface.group.x == 1) return largestDefault > 1 ? largestDefault : 64;
  }
  return std::nullopt;
}

// The type of a buffer that holds these texels. A normalized format is stored as its levels.
std::string bufferTypeOf(const shader::Declaration& texels) {
  const NumberTraits& stored = traitsOf(
      texels.format.channels > 0 ? texels.format.type : texels.type.value_or(NumberType::float32));
  return fmt::format("{}{}",
                     stored.letter == 'f'   ? "float"
                     : stored.letter == 'u' ? "uint"
                                            : "int",
                     8 * stored.bytes);
}

// What a value seems to be: the count of all the items, that along one of several axes, either, the
// place of the first item, or none of those.
enum class Role { total, extent, size, start, other };

Role roleOf(const std::string& name, NumberType type) {
  static const std::regex start("offset|(^|_)(start|base|first|off)");
  static const std::regex extent(
      "width|height|depth|rows?$|cols?$|columns|stride|pitch|^ld.$|^(n|dim|size|res)_?[xyz]$|^["
      "mkwh]$");
  static const std::regex total("total|count|elements|^num|_num|^n[a-z_]*s$|^ne?$");
  static const std::regex size("size|num|len|dim|res");
  const std::string word =
      lowercase(name.substr(std::min(name.find_first_not_of('_'), name.size()), 64));
  if (std::regex_search(word, start)) return Role::start;
  const bool isInteger = traitsOf(type).isInteger();
  if (std::regex_search(word, extent) && (isInteger || word.size() > 1)) return Role::extent;
  if (std::regex_search(word, total) && isInteger) return Role::total;
  return std::regex_search(word, size) || (word.size() == 1 && isInteger) ? Role::size
                                                                          : Role::other;
}

class Guesser {
 public:
  Guesser(const shader::Interface& interface, const shader::Sources& sources, Json& workload)
      : interface_(interface), sources_(sources), workload_(workload) {
    for (const shader::Uniform& each : interface.pushed) noteUniform(each);
    for (const shader::Declaration& declared : interface.declarations) {
      for (const shader::Uniform& each : declared.uniforms) noteUniform(each);
    }
    const glm::ivec3 group = interface.group;
    threadAxes_ = group.z > 1 ? 3 : group.y > 1 ? 2 : 1;
    for (const shader::Declaration& declared : interface.declarations) {
      if (declared.kind == Kind::storageImage) threadAxes_ = std::max(declared.dimensions, 1);
    }
    int extents = 0;
    for (const shader::Uniform* each : uniforms_)
      extents += roleOf(each->name(), each->numbers.front().type) == Role::extent;
    for (const auto& each : interface.constants) extents += isOpenExtent(each);
    // Threads in one row may still work on a table.
    dataAxes_ = threadAxes_ == 1 && extents > 1 ? 2 : threadAxes_;
  }

  void complete(Json& dispatch) {
    dispatch["threads"] = threadAxes_ == dataAxes_ ? shapeOf(dataAxes_) : Json(JsonArray{total()});
    dispatch["bind"] = Json::object();
    for (const shader::Declaration& declared : interface_.declarations) {
      if (declared.kind == Kind::uniformBuffer ? declared.isArray
                                               : declared.kind != Kind::sampler || declared.isArray)
        dispatch["bind"][declared.name()] = targetFor(declared);
    }
    for (const shader::Uniform* each : uniforms_) {
      const bool isShared = std::ranges::count(uniforms_, each->name(), &shader::Uniform::name) > 1;
      dispatch["values"][isShared ? join(each->path, ".") : each->name()] = valueFor(*each);
    }
    for (const shader::SpecializationConstant& each : interface_.constants) {
      const std::string key = each.names.empty() ? std::to_string(each.id) : each.names.front();
      const std::optional<int> width =
          each.id == interface_.groupIds[0] ? openWidthOf(interface_) : std::nullopt;
      if (!memberOf(dispatch, "values").contains(key))
        dispatch["values"][key] = width                ? Json(*width)
                                  : isOpenExtent(each) ? Json(sideOf(dataAxes_))
                                                       : Json(each.firstDefault);
    }
  }

 private:
  void noteUniform(const shader::Uniform& uniform) {
    if (uniform.isUsed && !uniform.numbers.empty()) uniforms_.push_back(&uniform);
  }

  // A default of 0 or 1 only holds the place of a size.
  static bool isOpenExtent(const shader::SpecializationConstant& constant) {
    return !constant.names.empty() && !constant.names.back().starts_with("local_size") &&
           constant.firstDefault <= 1 &&
           roleOf(constant.names.front(), constant.type) == Role::extent;
  }

  // Where each thread loops over a size, the work grows with its square.
  bool loopsOverASize() const {
    for (const shader::Uniform* each : uniforms_) {
      if (roleOf(each->name(), each->numbers.front().type) > Role::size ||
          !isIdentifier(each->name()))
        continue;
      const std::regex loop(R"(for ?\([^;\n]{0,80};[^;\n]{0,40}<[^;\n]{0,40}\b)" + each->name() +
                            R"(\b)");
      if (std::ranges::any_of(sources_.files, [&](const auto& file) {
            return std::regex_search(file.second.text, loop);
          }))
        return true;
    }
    return false;
  }

  // The parameter for the side of so many dimensions.
  std::string sideOf(int dimensions) {
    const auto index = static_cast<size_t>(dimensions - 1);
    std::string name(sideNames.at(index));
    // It becomes a #define, which must not meet a name of the shader's.
    while (sources_.mentions(name)) name += "_";
    constexpr std::array usual{1 << 20, 1024, 96};
    Json& side = workload_["parameters"][name];
    if (!side.is_null() && side != usual.at(index)) return name;
    // Vulkan guarantees 65,535 groups along an axis.
    const int mostThreads = std::min(openWidthOf(interface_).value_or(interface_.group.x), 64)
                            << 15;
    const bool isSmall = loopsOverASize() || (threadAxes_ < dimensions && mostThreads < usual[0]);
    side =
        isSmall ? std::array{1 << 14, 128, 32}.at(index) : std::min(usual.at(index), mostThreads);
    return name;
  }

  Json shapeOf(int dimensions) {
    return JsonArray(static_cast<size_t>(dimensions), sideOf(dimensions));
  }
  std::string total() {
    return join(std::vector(static_cast<size_t>(dataAxes_), sideOf(dataAxes_)), " * ");
  }

  Json targetFor(const shader::Declaration& declared) {
    const std::string plain = replaceAll(declared.name(), "@", "_");
    const std::string stem = isIdentifier(plain) ? plain : "binding" + declared.slot.number();
    JsonArray names;
    for (uint32_t i = 0; i < std::max(declared.count, 1U); ++i) {
      const std::string name = declared.isArray ? fmt::format("{}_{}", stem, i) : stem;
      names.emplace_back(declared.kind == Kind::sampler ? "linear" : name);
      // A storage image says more of its format than a sampled one.
      if (declared.kind != Kind::sampler &&
          (!workload_["resources"].contains(name) || declared.kind == Kind::storageImage))
        workload_["resources"][name] = resourceFor(declared);
    }
    return declared.isArray ? Json(names) : names.front();
  }

  Json bufferFor(const shader::Declaration& declared) {
    const NumberType type = declared.type.value_or(NumberType::uint32);
    const uint64_t bytes = traitsOf(type).bytes;
    const auto countOf = [&](uint64_t size) { return (size + bytes - 1) / bytes; };
    if (declared.elementBytes == 0)
      return JsonObject{{"buffer", nameOf(type)},
                        {"shape", JsonArray{countOf(declared.fixedBytes)}}};
    Json shape = shapeOf(dataAxes_);
    // Members before the array need room too.
    const uint64_t inner = countOf(declared.elementBytes) + (declared.fixedBytes > 0 ? 1 : 0);
    if (inner > 1) shape.push_back(inner);
    return JsonObject{{"buffer", nameOf(type)}, {"shape", shape}};
  }

  Json resourceFor(const shader::Declaration& declared) {
    Json resource;
    if (declared.isBuffer()) {
      resource = bufferFor(declared);
    } else if (declared.isTexelBuffer()) {
      resource = JsonObject{{"buffer", bufferTypeOf(declared)}, {"shape", shapeOf(dataAxes_)}};
      if (declared.format.channels > 1) resource["shape"].push_back(declared.format.channels);
    } else {
      const shader::Format format =
          declared.format.channels > 0
              ? declared.format
              : shader::Format{4, declared.type.value_or(NumberType::float32)};
      resource = JsonObject{{"image", shader::namesOf(format).glsl},
                            {"shape", shapeOf(std::max(declared.dimensions, 1))}};
      if (declared.dimensions == 1) resource["shape"] = JsonArray{sideOf(2)};
      if (declared.hasLayers || declared.isCube) resource["layers"] = declared.isCube ? 6 : 2;
    }
    // Numbers of mixed types are safest as zeros, and a counter starts at 0.
    const bool isRandom = declared.reads && declared.type && !declared.name().ends_with("@count");
    resource[isRandom ? "random" : "fill"] = isRandom ? workload_["resources"].size() + 1 : 0;
    return resource;
  }

  Json valueFor(const shader::Uniform& uniform) {
    const size_t count = uniform.numbers.size();
    const NumberType type = uniform.numbers.front().type;
    const Role role = roleOf(uniform.name(), type);
    Json value = role == Role::start ? 0 : 1;
    if (uniform.isAddress) {
      const std::string name = isIdentifier(uniform.name()) ? uniform.name() : "addressed";
      workload_["resources"][name] = JsonObject{{"buffer", "float32"},
                                                {"shape", JsonArray{total(), 4}},
                                                {"random", workload_["resources"].size() + 1}};
      value = JsonObject{{"address", name}};
    } else if (role <= Role::size && traitsOf(type).bytes >= 4) {
      // The n of an m by n table is one of its sides.
      value = role == Role::total && count == 1 && (dataAxes_ == 1 || uniform.name().size() > 1)
                  ? total()
                  : sideOf(dataAxes_);
    } else if ((count == 9 || count == 16) && !traitsOf(type).isInteger()) {
      JsonArray identity(count, 0);
      for (size_t i = 0; i < count; i += count == 9 ? 4 : 5) identity[i] = 1;
      return identity;
    }
    return count == 1 ? value : Json(JsonArray(count, value));
  }

  const shader::Interface& interface_;
  const shader::Sources& sources_;
  Json& workload_;
  std::vector<const shader::Uniform*> uniforms_;  // that the shader uses
  int threadAxes_ = 1;
  int dataAxes_ = 1;
};

}  // namespace

void addGuessedDispatch(Json dispatch, const shader::Interface& interface,
                        const shader::Sources& sources, Json& workload) {
  Guesser(interface, sources, workload).complete(dispatch);
  workload["dispatches"].push_back(dispatch);
}

}  // namespace pyro::custom
