#include "lift/definition.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "base/error.hpp"
#include "base/text.hpp"
#include "frame/binder.hpp"
#include "scenario/parameters.hpp"

namespace pyro::lift {
namespace {

using shader::Uniform;

Json numberOf(uint64_t bits, NumberType type) {
  if (type == NumberType::uint64) return bits;
  if (type == NumberType::int64) return static_cast<int64_t>(bits);
  Numbers number(type, 1);
  std::memcpy(number.bytes().data(), &bits, number.bytes().size());
  const double value = number.at(0);
  if (std::isnan(value)) return "nan";
  if (std::isinf(value)) return value > 0 ? "inf" : "-inf";
  // The fewest digits that give the same FP32 number, unless those lie beyond the largest.
  const double shortest = std::stod(fmt::format("{}", static_cast<float>(value)));
  return type == NumberType::float32 && holds(type, shortest) ? shortest : value;
}

Json resourceOf(const Region& region) {
  const Part& model = *region.model;
  if (!model.isImage())
    return JsonObject{
        {"buffer", nameOf(region.type)},
        {"shape", JsonArray{region.levels.front().before.size() / traitsOf(region.type).bytes}}};
  Json image = JsonObject{{"image", model.format}, {"shape", model.shape}};
  if (model.layers > 1) image["layers"] = model.layers;
  if (model.levels.size() > 1) image["mips"] = model.levels.size();
  return image;
}

Json rangeOf(const Region& region, uint64_t offset, uint64_t bytes) {
  Json view = JsonObject{{"resource", region.name}};
  if (offset > 0) view["offset"] = offset;
  if (offset + bytes < region.levels.front().before.size()) view["size"] = bytes;
  return view;
}

Json shortened(Json view) {
  return view.size() == 1 ? view["resource"] : view;
}

class StepWriter {
 public:
  StepWriter(const Dispatch& dispatch, const Memory& memory)
      : dispatch_(dispatch), interface_(dispatch.interface), memory_(memory) {}

  // With `parameters`, each specialization constant becomes one, so that a matrix can sweep it.
  Json write(Json* parameters) const {
    Json step = JsonObject{{"name", dispatch_.name}, {"source", fileStemOf(dispatch_) + ".spv"}};
    if (shader::entryPointsOf(dispatch_.module.code).size() > 1)
      step["entry"] = dispatch_.module.entry;
    addSize(step);
    for (size_t i = 0; i < interface_.declarations.size(); ++i) {
      const shader::Declaration& declared = interface_.declarations[i];
      JsonArray targets;
      for (const Element& each : dispatch_.elements[i]) targets.push_back(targetOf(each, declared));
      step["bind"][declared.slot.pair()] = declared.isArray ? Json(targets) : targets.front();
    }
    for (const shader::SpecializationConstant& constant : interface_.constants)
      step["values"][std::to_string(constant.id)] = valueOf(constant, parameters);
    for (const Uniform& uniform : interface_.pushed) {
      if (!uniform.numbers.empty()) step["values"][keyOf(uniform)] = valueOf(uniform);
    }
    if (dispatch_.subgroupSize != 0) step["subgroup_size"] = dispatch_.subgroupSize;
    step["robust"] = dispatch_.module.isRobust;
    return step;
  }

 private:
  const Region& regionOf(size_t part) const {
    return memory_.regions[memory_.placements.at(&dispatch_.parts[part]).region];
  }

  Json viewOf(size_t place) const {
    const Part& part = dispatch_.parts[place];
    const Placement& where = memory_.placements.at(&part);
    const Region& region = regionOf(place);
    if (!part.isImage()) return rangeOf(region, where.offset, part.levels.front().bytes);
    Json view = JsonObject{{"resource", region.name}};
    if (part.levels.size() < region.levels.size()) view["mip"] = where.mip;
    if (part.layers < region.model->layers) view["layer"] = where.layer;
    return view;
  }

  // Where the shader cannot tell its groups apart, counting threads lets it have another group.
  void addSize(Json& step) const {
    if (dispatch_.counts) {
      step["groups"] = viewOf(*dispatch_.counts);
      if (regionOf(*dispatch_.counts).type != NumberType::uint32) step["groups"]["as"] = "uint32";
      return;
    }
    const glm::i64vec3 size =
        glm::i64vec3(dispatch_.groups) *
        glm::i64vec3(interface_.ignoresGroups ? interface_.group : glm::ivec3(1));
    step[interface_.ignoresGroups ? "threads" : "groups"] = JsonArray{size.x, size.y, size.z};
  }

  Json targetOf(const Element& element, const shader::Declaration& declared) const {
    if (!element.part) return element.sampler;
    Json view = viewOf(*element.part);
    const frame::Buffer asItIs{.format = {1, regionOf(*element.part).type}};
    if (declared.isTexelBuffer()) {
      view["as"] = element.texelFormat;
    } else if (declared.isBuffer() && declared.type &&
               !frame::fits({.view = asItIs, .isElement = declared.isArray}, declared,
                            interface_)) {
      view["as"] = nameOf(*declared.type);
    }
    // Drivers go by the format of the view, so programs get away with stating another.
    if (declared.kind == shader::Kind::storageImage && declared.format.channels > 0 &&
        shader::namesOf(declared.format).glsl != dispatch_.parts[*element.part].format)
      view["as"] = shader::namesOf(declared.format).glsl;
    if (declared.kind != shader::Kind::sampledImage) return shortened(view);
    return JsonArray{shortened(view), element.sampler};
  }

  static std::string parameterFor(const shader::SpecializationConstant& constant) {
    // A parameter is a define, which must not replace the constant's own name in a source.
    const std::string named = constant.names.empty() ? "" : "SPEC_" + constant.names.front();
    return isIdentifier(named) ? named : fmt::format("SPEC_{}", constant.id);
  }

  Json valueOf(const shader::SpecializationConstant& constant, Json* parameters) const {
    const std::optional<uint64_t> bits = dispatch_.constants.find(constant.id);
    Json value = bits ? numberOf(*bits, constant.type) : Json(constant.firstDefault);
    std::string name = parameterFor(constant);
    if (!parameters || parameters->size() == maxParameters || parameters->contains(name) ||
        !value.is_number_float())
      return value;
    (*parameters)[name] = value;
    return name;
  }

  // The uniform's own name, unless something else has it too.
  std::string keyOf(const Uniform& uniform) const {
    const auto hasName = [&](const Uniform& each) {
      return std::ranges::count(each.path, uniform.name()) > 0;
    };
    auto uses = std::ranges::count_if(interface_.pushed, hasName);
    for (const shader::Declaration& each : interface_.declarations)
      uses += std::ranges::count_if(each.uniforms, hasName);
    for (const shader::SpecializationConstant& each : interface_.constants)
      uses += std::ranges::count(each.names, uniform.name());
    return uses == 1 && isIdentifier(uniform.name())
               ? uniform.name()
               : fmt::format("offset {}", uniform.numbers.front().offset);
  }

  Json valueOf(const Uniform& uniform) const {
    JsonArray values;
    for (size_t i = 0; i < uniform.numbers.size(); ++i) {
      const auto [offset, type] = uniform.numbers[i];
      uint64_t bits = 0;
      std::memcpy(&bits, &dispatch_.pushed.at(offset), traitsOf(type).bytes);
      if (dispatch_.addresses.contains(offset)) {
        values.emplace_back(
            JsonObject{{"address", shortened(viewOf(dispatch_.addresses.at(offset)))}});
        // An address also fills the second word of a uvec2.
        if (traitsOf(type).bytes == 4) ++i;
      } else if (uniform.isAddress && uniform.isUsed && bits != 0) {
        throw InputError("its push constant {} is the address of no buffer", uniform.name());
      } else {
        values.push_back(numberOf(uniform.isAddress ? 0 : bits, type));
      }
    }
    return values.size() == 1 ? values.front() : Json(values);
  }

  const Dispatch& dispatch_;
  const shader::Interface& interface_;
  const Memory& memory_;
};

Json stepOf(const Patch& patch, const Memory& memory) {
  const Region& source = memory.regions[patch.source];
  const Region& target = memory.regions[patch.target.region];
  return JsonObject{{"copy", shortened(rangeOf(source, 0, patch.bytes))},
                    {"to", shortened(rangeOf(target, patch.target.offset, patch.bytes))}};
}

}  // namespace

std::string fileStemOf(const Dispatch& dispatch) {
  return safeFileName(dispatch.name);
}

Json definitionOf(const std::vector<Dispatch>& dispatches, const Memory& memory) {
  Json parameters = Json::object();
  JsonArray steps;
  for (size_t i = 0; i < dispatches.size(); ++i) {
    for (const Patch& patch : memory.patches) {
      if (patch.beforeDispatch == i) steps.push_back(stepOf(patch, memory));
    }
    steps.push_back(
        StepWriter(dispatches[i], memory).write(dispatches.size() == 1 ? &parameters : nullptr));
  }
  Json resources = Json::object();
  for (const Region& region : memory.regions) resources[region.name] = resourceOf(region);
  return JsonObject{{"parameters", parameters}, {"resources", resources}, {"dispatches", steps}};
}

}  // namespace pyro::lift
