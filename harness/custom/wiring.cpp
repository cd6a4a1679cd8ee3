#include "custom/wiring.hpp"

#include <regex>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "gpu/formats.hpp"
#include "gpu/spirv_edits.hpp"

namespace pyro::custom {
namespace {

using gpu::BindingKind;
using gpu::Slot;

template <class T>
const T* entryOf(const codec::Named<T>& entries, const std::string& name) {
  const auto found = std::ranges::find(entries, name, &codec::Named<T>::value_type::first);
  return found == entries.end() ? nullptr : &found->second;
}

// HLSL names a buffer's type after the first variable that has it, so variables come first.
const Slot* slotNamed(const gpu::Interface& interface, const std::string& name) {
  const Slot* found = nullptr;
  for (const Slot& slot : interface.slots) {
    if (slot.names.front() == name) return &slot;
    if (!found && std::ranges::count(slot.names, name) > 0) found = &slot;
  }
  return found;
}

// The module holds its source. A word there may belong to another kernel, or to another variant.
bool mentions(const gpu::Shader& shader, const std::string& word) {
  const std::string_view bytes(reinterpret_cast<const char*>(shader.code.data()),
                               shader.code.size() * sizeof(uint32_t));
  const auto isLetter = [](unsigned char each) { return std::isalnum(each) != 0 || each == '_'; };
  for (size_t at = bytes.find(word, 1); !word.empty() && at < bytes.size() - word.size();
       at = bytes.find(word, at + 1)) {
    if (!isLetter(static_cast<unsigned char>(bytes[at - 1])) &&
        !isLetter(static_cast<unsigned char>(bytes[at + word.size()])))
      return true;
  }
  return false;
}

void refuseUnknownNames(const gpu::Shader& shader, const gpu::Interface& interface,
                        const Step& step) {
  std::vector<std::string> slots;
  std::vector<std::string> values;
  for (const Slot& slot : interface.slots) {
    if (slot.uniforms.empty()) slots.push_back(slot.names.front());
    for (const gpu::Uniform& uniform : slot.uniforms) values.push_back(uniform.name);
  }
  for (const gpu::Uniform& uniform : interface.pushed) values.push_back(uniform.name);
  for (const auto& constant : interface.constants)
    values.insert(values.end(), constant.names.begin(), constant.names.end());
  const auto refuse = [&](const char* key, const std::string& name,
                          const std::vector<std::string>& known) {
    if (!mentions(shader, name))
      throw InputError("{}.{}: {} has no \"{}\"{}; it has: {}", step.place, key, step.source, name,
                       suggestion(name, known), known.empty() ? "none" : join(known));
  };
  for (const auto& [name, target] : step.bind) {
    if (!slotNamed(interface, name)) refuse("bind", name, slots);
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

std::vector<std::byte> blockOf(const std::vector<gpu::Uniform>& uniforms, size_t size,
                               const Step& step) {
  std::vector<std::byte> bytes(size);
  for (const gpu::Uniform& uniform : uniforms) {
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

std::string kindOf(const Slot& slot) {
  const std::string type = slot.type ? " of " + nameOf(*slot.type) : "";
  if (slot.isBuffer()) return "a buffer" + type;
  if (slot.dimensions == 0)
    return "a texel buffer (Buffer, RWBuffer), or an image that is not plain 2D or 3D; a workload "
           "has neither";
  return fmt::format("a {}D image{}", slot.dimensions,
                     slot.format.channels > 0 ? " of " + gpu::namesOf(slot.format).glsl : type);
}

bool suits(const Slot& slot, const Resource& resource, bool isHlsl) {
  if (slot.isBuffer() == resource.isImage) return false;
  const NumberTraits& given = traitsOf(resource.format.type);
  if (slot.isBuffer()) {
    // Words of uint are how a shader reads raw bytes.
    if (!slot.type || slot.type == NumberType::uint32) return true;
    return traitsOf(*slot.type).bytes == given.bytes &&
           traitsOf(*slot.type).isInteger() == given.isInteger();
  }
  if (slot.dimensions != std::ssize(resource.shape) || !slot.type) return false;
  if (traitsOf(*slot.type).letter != (given.isInteger() ? given.letter : 'f')) return false;
  // HLSL states no format, so its compiler makes one up.
  return slot.format.channels == 0 || (isHlsl ? slot.format.channels >= resource.format.channels
                                              : slot.format == resource.format);
}

gpu::Sampling samplingIn(const std::string& text, const std::string& place) {
  const std::set<std::string> words{"linear", "point", "clamp", "repeat", "mirror"};
  for (const std::string& word : split(lowercase(text), '_')) {
    if (!words.contains(word))
      throw InputError(
          "{}: found \"{}\"; expected linear or point, and clamp, repeat or mirror, such as "
          "point_repeat",
          place, text);
  }
  return gpu::Sampling::named(text);
}

// Unity reads these in a sampler's name too, and they must not pass for the plain ones.
void refuseRareWrap(const Slot& slot, const Step& step) {
  static const std::regex rare("[Mm]irror[Oo]nce|([Cc]lamp|[Rr]epeat|[Mm]irror)[UVW](?![a-z])");
  if (std::regex_search(slot.names.front(), rare))
    throw InputError(
        "{}.bind: the sampler {} of {} mirrors once or wraps each axis in its own way, which a "
        "workload cannot; bind it to another way, such as linear_clamp",
        step.place, slot.names.front(), step.source);
}

void connect(Connection& connection, const std::vector<std::string>& target,
             const std::string& place, const WiredStep& wired, const Plan& plan) {
  const Slot& slot = connection.slot;
  const std::string& source = wired.step->source;
  if (target.size() > 1 && slot.kind != BindingKind::sampledImage)
    throw InputError("{}: only an image that is combined with its sampler takes a list", place);
  if (target.size() > 1 || slot.kind == BindingKind::sampler)
    connection.sampling = samplingIn(target.back(), place);
  if (slot.kind == BindingKind::sampler) return;
  const Resource& resource = plan.resource(target.front(), place);
  if (!suits(slot, resource, gpu::wasHlsl(wired.shader->code)))
    throw InputError("{}: {} is {}, but {} declares {}", place, resource.name, resource.kind(),
                     source, kindOf(slot));
  if (resource.bytes() < slot.fixedBytes + slot.elementBytes)
    throw InputError("{}: {} has {} bytes, but {} declares at least {}", place, resource.name,
                     resource.bytes(), source, slot.fixedBytes + slot.elementBytes);
  connection.resource = &resource;
}

WiredStep wire(const gpu::Shader& shader, const Step& step, const Plan& plan) {
  WiredStep wired{&step, &shader, gpu::interfaceOf(shader)};
  std::map<BindingKind, uint32_t> counts;
  for (const Slot& slot : wired.interface.slots) {
    if (++counts[slot.kind] > gpu::mostOfAKind)
      throw InputError("{}: {} has over {} bindings of one kind, which is the limit", step.place,
                       step.source, gpu::mostOfAKind);
    Connection& connection = wired.connections.emplace_back(Connection{slot});
    bool isBound = false;
    for (const auto& [name, target] : step.bind) {
      if (slotNamed(wired.interface, name) != &slot) continue;
      const std::string place = fmt::format("{}.bind.{}", step.place, name);
      if (std::exchange(isBound, true))
        throw InputError("{}: another key names the same binding of {}", place, step.source);
      connect(connection, target, place, wired, plan);
    }
    if (!isBound && slot.kind == BindingKind::sampler) refuseRareWrap(slot, step);
    if (isBound || slot.kind == BindingKind::sampler) continue;
    if (slot.kind != BindingKind::uniformBuffer)
      throw InputError("{}.bind: it lacks \"{}\", which {} declares as {}", step.place,
                       slot.names.front(), step.source, kindOf(slot));
    connection.uniforms = blockOf(slot.uniforms, slot.fixedBytes, step);
  }
  if (shader.pushBytes > wired.pushed.bytes.size())
    throw InputError("{}: {} has {} bytes of push constants; the limit is {}", step.place,
                     step.source, shader.pushBytes, wired.pushed.bytes.size());
  std::ranges::copy(blockOf(wired.interface.pushed, shader.pushBytes, step),
                    wired.pushed.bytes.begin());
  wired.pushed.size = shader.pushBytes;
  return wired;
}

}  // namespace

uint64_t WiredStep::bytes() const {
  std::set<std::pair<const Resource*, bool>> moved;
  for (const Connection& each : connections) {
    if (each.resource && each.slot.reads) moved.emplace(each.resource, false);
    if (each.resource && each.slot.writes) moved.emplace(each.resource, true);
  }
  uint64_t sum = 0;
  for (const auto& [resource, isWritten] : moved) sum += resource->bytes();
  return step->bytes.value_or(sum);
}

void specialize(gpu::Shader& shader, const Step& step, const Plan& plan) {
  const gpu::Interface interface = gpu::interfaceOf(shader);
  refuseUnknownNames(shader, interface, step);
  for (const gpu::SpecializationConstant& constant : interface.constants) {
    for (const std::string& name : constant.names) {
      const std::vector<double>* values = entryOf(step.values, name);
      if (!values) continue;
      requireCount(step, name, values->size(), 1);
      gpu::setDefault(shader.code, constant.id,
                      encoded(step, name, constant.type, values->front()));
    }
  }
  gpu::freezeConstants(shader.code);
  wire(shader, step, plan);
}

Frame::Frame(Plan plan, const gpu::ShaderLibrary& shaders) : plan_(std::move(plan)) {
  for (const Step& step : plan_.steps)
    steps_.push_back(wire(shaders.find(step.kernel, {step.tag}), step, plan_));
}

bool Frame::uses(const Resource& resource, bool gpu::Slot::*how) const {
  return std::ranges::any_of(steps_, [&](const WiredStep& step) {
    return std::ranges::any_of(step.connections, [&](const Connection& each) {
      return each.resource == &resource && each.slot.*how;
    });
  });
}

bool Frame::writes(const Resource& resource) const {
  return uses(resource, &Slot::writes);
}

bool Frame::mustRestore(const Resource& resource) const {
  return writes(resource) && uses(resource, &Slot::reads);
}

}  // namespace pyro::custom
