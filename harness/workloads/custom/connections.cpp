#include "custom/connections.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "frame/binder.hpp"

namespace pyro::custom {
namespace {

using frame::Spelling;
using shader::Declaration;
using shader::Kind;

frame::Sampling samplingIn(const Target& target, const std::string& place) {
  const std::optional<frame::Sampling> sampling = frame::Sampling::parse(target.name);
  if (!sampling || target.name.empty())
    throw InputError(
        "{}: found \"{}\"; expected a way to sample, such as point_repeat, from these words: {}",
        place, target.name, frame::Sampling::words);
  const auto staysWithin = [](frame::Wrap wrap) {
    return wrap == frame::Wrap::clamp || wrap == frame::Wrap::border;
  };
  if (sampling->countsTexels && (sampling->blendsMips || sampling->anisotropy > 1 ||
                                 !std::ranges::all_of(sampling->wraps, staysWithin)))
    throw InputError(
        "{}: in Vulkan, unnormalized goes only with clamp or border, and with neither trilinear "
        "nor aniso",
        place);
  return *sampling;
}

class Connector {
 public:
  Connector(WiredStep& wired, const Plan& plan) : wired_(wired), step_(*wired.step), plan_(plan) {
    for (const auto& [name, target] : step_.bind) keys_.push_back({{name}});
  }

  void connect() {
    refuseUnknownKeys();
    fixOpenLengths();
    const shader::Interface& interface = *wired_.interface;
    const UniformValues values(*wired_.module, interface, step_, plan_);
    for (const Declaration& declared : interface.declarations) {
      if (const auto* entry = entryFor(declared)) {
        values.requireNoneFor(declared);
        connectAll(declared, entry->second, fmt::format("{}.bind.{}", step_.place, entry->first));
      } else if (declared.isArray ||
                 (declared.kind != Kind::sampler && declared.kind != Kind::uniformBuffer)) {
        throw InputError("{}.bind: it lacks \"{}\", which {} declares as {}", step_.place,
                         declared.name(), source(), frame::describe(declared));
      } else if (declared.kind == Kind::sampler) {
        wired_.connections.push_back(
            {declared, declared.slot, {}, frame::Sampling::named(declared.name())});
      } else {
        wired_.connections.push_back({declared,
                                      declared.slot,
                                      {},
                                      {},
                                      values.blockOf(declared.uniforms, declared.fixedBytes)});
      }
    }
    constexpr size_t mostDescriptors = 4096;
    if (wired_.connections.size() > mostDescriptors)
      throw InputError("{}: {} has over {} descriptors, which is the limit", step_.place, source(),
                       mostDescriptors);
    wired_.pushed = values.blockOf(
        interface.pushed, std::max(interface.pushBytes, wired_.module->interface.pushBytes));
  }

 private:
  const std::string& source() const { return step_.kernel.source; }

  void refuseUnknownKeys() const {
    const shader::Interface& interface = *wired_.interface;
    const bool hasNames =
        interface.declarations.empty() || !interface.declarations.front().names.empty();
    for (const auto& entry : step_.bind) {
      const std::string& key = entry.first;
      std::vector<std::string> known;
      bool isKnown = false;
      for (const Declaration& each : interface.declarations) {
        if (each.slot.number() == key && !frame::isCalled(each, interface, key, Spelling::exact))
          throw InputError(
              "{}.bind.{}: two bindings of {} have that number; give the set and the binding, as "
              "in \"{}\"",
              step_.place, key, source(), each.slot.pair());
        isKnown = isKnown || frame::isCalled(each, interface, key, Spelling::exact);
        if (each.uniforms.empty()) known.push_back(each.name());
      }
      if (!isKnown && !wired_.module->mayBind(key))
        throw InputError("{}.bind: {} has no \"{}\"{}; it has: {}{}", step_.place, source(), key,
                         suggestion(key, known), known.empty() ? "none" : join(known),
                         hasNames ? "" : ". Its compiler has left out the names, which -g keeps");
    }
  }

  const std::pair<std::string, Target>* entryFor(const Declaration& declared) const {
    const std::vector<size_t> named =
        frame::argumentsFor(declared, *wired_.interface, keys_, Spelling::exact);
    if (named.size() > 1)
      throw InputError("{}.bind.{}: another key names the same binding of {}", step_.place,
                       step_.bind[named[1]].first, source());
    return named.empty() ? nullptr : &step_.bind[named.front()];
  }

  // An array of descriptors whose length is open is as long as its list.
  void fixOpenLengths() {
    if (std::ranges::count(wired_.interface->declarations, 0U, &Declaration::count) == 0) return;
    const auto fixed = std::make_shared<shader::Interface>(*wired_.interface);
    for (Declaration& declared : fixed->declarations) {
      const auto* entry = entryFor(declared);
      if (declared.count == 0 && entry)
        declared.count = std::max(static_cast<uint32_t>(entry->second.items.size()), 1U);
    }
    wired_.interface = fixed;
  }

  void connectAll(const Declaration& declared, const Target& target, const std::string& place) {
    if (!declared.isArray) return connectOne({declared, declared.slot}, target, place);
    const std::span<const Target> items =
        target.items.empty() ? std::span(&target, 1) : target.items;
    if (items.size() != declared.count)
      throw InputError("{}: it has {}, but {} declares an array of {}", place,
                       counted(items.size(), "item"), source(), declared.count);
    const size_t first = wired_.connections.size();
    for (shader::Slot slot = declared.slot; slot.element < declared.count; ++slot.element) {
      connectOne({declared, slot}, items[slot.element], fmt::format("{}[{}]", place, slot.element));
      const Connection& added = wired_.connections.back();
      if (declared.storesTexels() && declared.format.channels != 0 &&
          added.part.resource->format != wired_.connections[first].part.resource->format)
        throw InputError(
            "{}: the elements of an array that a shader can write must have one format", place);
    }
  }

  void connectOne(Connection connection, const Target& target, const std::string& place) {
    const Declaration& declared = connection.declared;
    const bool isPair = !target.items.empty();
    if (isPair && (declared.kind != Kind::sampledImage || target.items.size() != 2))
      throw InputError(
          "{}: only an array takes a list, or an image that is combined with its sampler: [image, "
          "way to sample]",
          place);
    if (isPair || declared.kind == Kind::sampler)
      connection.sampling = samplingIn(isPair ? target.items.back() : target, place);
    if (declared.kind != Kind::sampler) {
      const Target& view = isPair ? target.items.front() : target;
      connection.part = partOf(view, plan_, place,
                               declared.kind == Kind::storageImage ? Levels::first : Levels::all);
      requireFit(connection.part, asDeclared(declared, view, connection.part, place), place);
    }
    wired_.connections.push_back(std::move(connection));
  }

  // With `as`, a shader may state another format than its storage image has. The pipeline then gets
  // the image's.
  Declaration asDeclared(Declaration declared, const Target& view, const Part& part,
                         const std::string& place) const {
    if (!view.as || !part.resource->isImage) return declared;
    if (declared.kind != Kind::storageImage || declared.format != *view.as)
      throw InputError(
          "{}.as: for an image it is the format that the shader states, but {} declares {}", place,
          source(), frame::describe(declared));
    declared.format = part.resource->format;
    return declared;
  }

  void requireFit(const Part& part, const Declaration& declared, const std::string& place) const {
    const Resource& resource = *part.resource;
    if (!frame::fits({.view = part.view, .isElement = declared.isArray}, declared,
                     *wired_.interface))
      throw InputError("{}: {} is {}, but {} declares {}", place, resource.name, resource.kind(),
                       source(), frame::describe(declared));
    if (frame::bytesOf(part.view) < declared.fixedBytes + declared.elementBytes)
      throw InputError("{}: {} has {} bytes, but {} declares at least {}", place, resource.name,
                       frame::bytesOf(part.view), source(),
                       declared.fixedBytes + declared.elementBytes);
  }

  WiredStep& wired_;
  const Step& step_;
  const Plan& plan_;
  std::vector<frame::Argument> keys_;
};

}  // namespace

void connect(WiredStep& wired, const Plan& plan) {
  Connector(wired, plan).connect();
}

}  // namespace pyro::custom
