#include "custom/wiring.hpp"

#include <glm/vector_relational.hpp>
#include <regex>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "frame/binder.hpp"

namespace pyro::custom {
namespace {

using frame::Spelling;
using shader::Declaration;
using shader::Kind;

template <class T>
const T* entryOf(const codec::Named<T>& entries, const std::string& name) {
  const auto found = std::ranges::find(entries, name, &codec::Named<T>::value_type::first);
  return found == entries.end() ? nullptr : &found->second;
}

// The keys of `values` that set a constant.
std::vector<std::string> keysOf(const shader::SpecializationConstant& constant) {
  std::vector<std::string> keys = constant.names;
  keys.push_back(std::to_string(constant.id));
  return keys;
}

// A name that the shader does not declare is allowed if its source has the word. It may belong to
// another kernel of the file, or to another variant.
void refuseUnknownNames(const shader::Module& module, const Step& step) {
  const shader::Interface& interface = module.interface;
  std::vector<std::string> bindings;
  std::vector<std::string> values;
  for (const Declaration& declared : interface.declarations) {
    if (declared.uniforms.empty()) bindings.push_back(declared.name());
    for (const shader::Uniform& uniform : declared.uniforms) values.push_back(uniform.name);
  }
  for (const shader::Uniform& uniform : interface.pushed) values.push_back(uniform.name);
  for (const auto& constant : interface.constants)
    std::ranges::copy(keysOf(constant), std::back_inserter(values));
  const auto refuse = [&](const char* key, const std::string& name,
                          const std::vector<std::string>& known) {
    if (!module.mentions(name))
      throw InputError("{}.{}: {} has no \"{}\"{}; it has: {}", step.place, key, step.source, name,
                       suggestion(name, known), known.empty() ? "none" : join(known));
  };
  for (const auto& entry : step.bind) {
    const auto isIt = [&](const Declaration& each) {
      return frame::isCalled(each, interface, entry.first, Spelling::exact);
    };
    if (std::ranges::none_of(interface.declarations, isIt)) refuse("bind", entry.first, bindings);
  }
  for (const auto& [name, numbers] : step.values) {
    if (std::ranges::count(values, name) == 0) refuse("values", name, values);
  }
}

Numbers encoded(const Step& step, const std::string& name, NumberType type, double value) {
  if (!holds(type, value))
    throw InputError("{}.values.{}: it comes to {}, but {} declares it as {}", step.place, name,
                     oneLine(value), step.source, nameOf(type));
  Numbers number(type, 1);
  number.write(0, {&value, 1});
  return number;
}

void requireCount(const Step& step, const std::string& name, size_t given, size_t declared) {
  if (given != declared)
    throw InputError("{}.values.{}: it has {}, but {} declares {}", step.place, name,
                     counted(given, "number"), step.source, declared);
}

std::vector<std::byte> blockOf(const std::vector<shader::Uniform>& uniforms, size_t size,
                               const Step& step) {
  std::vector<std::byte> bytes(size);
  for (const shader::Uniform& uniform : uniforms) {
    const std::vector<double>* values = entryOf(step.values, uniform.name);
    if (!values && uniform.isUsed)
      throw InputError("{}.values: it lacks \"{}\", which {} uses", step.place, uniform.name,
                       step.source);
    if (!values) continue;
    requireCount(step, uniform.name, values->size(), uniform.numbers.size());
    for (size_t i = 0; i < values->size(); ++i) {
      const auto [offset, type] = uniform.numbers[i];
      std::ranges::copy(encoded(step, uniform.name, type, (*values)[i]).bytes(), &bytes.at(offset));
    }
  }
  return bytes;
}

shader::Constants constantsOf(const shader::Interface& interface, const Step& step) {
  shader::Constants constants;
  for (const shader::SpecializationConstant& constant : interface.constants) {
    for (const std::string& name : keysOf(constant)) {
      const std::vector<double>* values = entryOf(step.values, name);
      if (!values) continue;
      requireCount(step, name, values->size(), 1);
      uint64_t bits = 0;
      std::ranges::copy(encoded(step, name, constant.type, values->front()).bytes(),
                        reinterpret_cast<std::byte*>(&bits));
      constants.set(constant.id, bits);
    }
  }
  return constants;
}

frame::Sampling samplingIn(const std::string& text, const std::string& place) {
  const std::set<std::string> words{"linear", "point", "clamp", "repeat", "mirror"};
  for (const std::string& word : split(lowercase(text), '_')) {
    if (!words.contains(word))
      throw InputError(
          "{}: found \"{}\"; expected linear or point, and clamp, repeat or mirror, such as "
          "point_repeat",
          place, text);
  }
  return frame::Sampling::named(text);
}

// Unity reads these in a sampler's name too, and they must not pass for the plain ones.
void refuseRareWrap(const Declaration& sampler, const Step& step) {
  static const std::regex rare("[Mm]irror[Oo]nce|([Cc]lamp|[Rr]epeat|[Mm]irror)[UVW](?![a-z])");
  if (std::regex_search(sampler.name(), rare))
    throw InputError(
        "{}.bind: the sampler {} of {} mirrors once or wraps each axis in its own way, which a "
        "workload cannot; bind it to another way, such as linear_clamp",
        step.place, sampler.name(), step.source);
}

void connect(Connection& connection, const std::vector<std::string>& target,
             const std::string& place, const WiredStep& wired, const Plan& plan) {
  const Declaration& declared = connection.declared;
  const std::string& source = wired.step->source;
  if (target.size() > 1 && declared.kind != Kind::sampledImage)
    throw InputError("{}: only an image that is combined with its sampler takes a list", place);
  if (target.size() > 1 || declared.kind == Kind::sampler)
    connection.sampling = samplingIn(target.back(), place);
  if (declared.kind == Kind::sampler) return;
  const Resource& resource = plan.resource(target.front(), place);
  if (!frame::fits({.view = resource.view()}, declared, wired.interface))
    throw InputError("{}: {} is {}, but {} declares {}", place, resource.name, resource.kind(),
                     source, frame::describe(declared));
  if (resource.bytes() < declared.fixedBytes + declared.elementBytes)
    throw InputError("{}: {} has {} bytes, but {} declares at least {}", place, resource.name,
                     resource.bytes(), source, declared.fixedBytes + declared.elementBytes);
  connection.resource = &resource;
}

WiredStep wire(const shader::Module& module, const Step& step, const Plan& plan) {
  refuseUnknownNames(module, step);
  const shader::Constants constants = constantsOf(module.interface, step);
  WiredStep wired{&step, &module, constants,
                  constants.all().empty() ? module.interface : shader::reflect(module, constants)};
  if (glm::any(glm::lessThan(wired.interface.group, glm::ivec3(1))))
    throw InputError("{}.values: the group of {} comes to {}; each side must be 1 or more",
                     step.place, step.source, gridName(wired.interface.group));
  // The length of an array may be a constant, and the pipeline's layout has its default.
  for (const shader::Interface* interface : {&module.interface, &std::as_const(wired.interface)}) {
    for (const Declaration& declared : interface->declarations) {
      if (declared.count != 1)
        throw InputError("{}: {} declares {} as {}", step.place, step.source, declared.name(),
                         frame::describe(declared));
    }
  }
  std::vector<frame::Argument> keys;
  keys.reserve(step.bind.size());
  for (const auto& [name, target] : step.bind) keys.push_back({{name}});
  std::map<Kind, uint32_t> counts;
  for (const Declaration& declared : wired.interface.declarations) {
    constexpr uint32_t mostOfAKind = 16;
    if (++counts[declared.kind] > mostOfAKind)
      throw InputError("{}: {} has over {} bindings of one kind, which is the limit", step.place,
                       step.source, mostOfAKind);
    Connection& connection = wired.connections.emplace_back(Connection{declared});
    const std::vector<size_t> named =
        frame::argumentsFor(declared, wired.interface, keys, Spelling::exact);
    for (const size_t index : named) {
      const auto& [name, target] = step.bind[index];
      const std::string place = fmt::format("{}.bind.{}", step.place, name);
      if (index != named.front())
        throw InputError("{}: another key names the same binding of {}", place, step.source);
      connect(connection, target, place, wired, plan);
    }
    if (!named.empty()) continue;
    if (declared.kind == Kind::sampler) {
      refuseRareWrap(declared, step);
    } else if (declared.kind == Kind::uniformBuffer) {
      connection.uniforms = blockOf(declared.uniforms, declared.fixedBytes, step);
    } else {
      throw InputError("{}.bind: it lacks \"{}\", which {} declares as {}", step.place,
                       declared.name(), step.source, frame::describe(declared));
    }
  }
  wired.pushed = blockOf(wired.interface.pushed,
                         std::max(wired.interface.pushBytes, module.interface.pushBytes), step);
  return wired;
}

}  // namespace

uint64_t WiredStep::bytes() const {
  std::set<std::pair<const Resource*, bool>> moved;
  for (const Connection& each : connections) {
    if (each.resource && each.declared.reads) moved.emplace(each.resource, false);
    if (each.resource && each.declared.writes) moved.emplace(each.resource, true);
  }
  uint64_t sum = 0;
  for (const auto& [resource, isWritten] : moved) sum += resource->bytes();
  return step->bytes.value_or(sum);
}

Wiring::Wiring(Plan plan, const shader::Library& shaders) : plan_(std::move(plan)) {
  for (const Step& step : plan_.steps)
    steps_.push_back(wire(shaders.find(step.kernel, {step.tag}), step, plan_));
}

bool Wiring::uses(const Resource& resource, bool shader::Declaration::*how) const {
  return std::ranges::any_of(steps_, [&](const WiredStep& step) {
    return std::ranges::any_of(step.connections, [&](const Connection& each) {
      return each.resource == &resource && each.declared.*how;
    });
  });
}

bool Wiring::writes(const Resource& resource) const {
  return uses(resource, &Declaration::writes);
}

bool Wiring::mustRestore(const Resource& resource) const {
  return writes(resource) && uses(resource, &Declaration::reads);
}

}  // namespace pyro::custom
