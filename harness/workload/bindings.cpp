#include "workload/bindings.hpp"

#include <algorithm>
#include "base/error.hpp"
#include "base/text.hpp"

namespace pyro {
namespace {

using gpu::BindingKind;

std::string plainName(const std::string& name) {
  std::string plain = replaceAll(lowercase(name), "_", "");
  for (const std::string_view ending : {"block", "image", "texture"}) {
    if (plain.size() > ending.size() && plain.ends_with(ending))
      plain.resize(plain.size() - ending.size());
  }
  return plain;
}

bool isCalled(const gpu::Declaration& declared, const std::vector<std::string>& names) {
  return std::ranges::find_first_of(declared.names, names, {}, plainName, plainName) !=
         declared.names.end();
}

std::string describe(const gpu::Declaration& declared) {
  if (declared.kind == BindingKind::uniformBuffer)
    return fmt::format("a uniform block of {} bytes", declared.blockBytes);
  if (declared.kind == BindingKind::storageBuffer) return "a storage buffer";
  if (!declared.isVolume || declared.format.channels < 0)
    return "an image that is no 3D one of 1 or 4 floats";
  if (declared.kind != BindingKind::storageImage) return "a sampled image";
  return declared.format.channels == 0
             ? "a storage image"
             : "a storage image of " +
                   counted(static_cast<size_t>(declared.format.channels), "channel");
}

std::string describe(const Offer& offer) {
  if (offer.kind == Offer::Kind::constants)
    return fmt::format("{}, a uniform block of {} bytes", offer.what, offer.bytes);
  if (offer.kind == Offer::Kind::buffer) return offer.what + ", a storage buffer";
  return fmt::format("{}, a 3D {}image of {}", offer.what, offer.isOutput ? "storage " : "",
                     counted(static_cast<size_t>(offer.format.channels), "channel"));
}

bool suits(const gpu::Declaration& declared, const Offer& offer) {
  if (offer.kind == Offer::Kind::constants)
    return declared.kind == BindingKind::uniformBuffer && declared.blockBytes <= offer.bytes;
  if (offer.kind == Offer::Kind::buffer) return declared.kind == BindingKind::storageBuffer;
  if (!declared.isImage() || !declared.isVolume) return false;
  if (declared.kind != BindingKind::storageImage) return !offer.isOutput;
  return declared.format.channels == 0 || declared.format.channels == offer.format.channels;
}

std::optional<Match> findByName(const gpu::Shader& shader, const gpu::Declaration& declared,
                                const std::vector<Offer>& offers) {
  // A field's plain name is the output only if the shader has no other name for that.
  for (size_t i = 0; i < offers.size() && declared.writable; ++i) {
    const auto isOutput = [&](const auto& other) {
      return isCalled(other.second, offers[i].names);
    };
    if (offers[i].isOutput && isCalled(declared, {offers[i].nameInPlace}) &&
        std::ranges::none_of(shader.bindings, isOutput))
      return Match{i, true};
  }
  const auto named = std::ranges::find_if(
      offers, [&](const Offer& offer) { return isCalled(declared, offer.names); });
  if (named == offers.end()) return std::nullopt;
  return Match{static_cast<size_t>(named - offers.begin())};
}

std::string listed(const std::vector<Offer>& offers, Matching matching) {
  std::vector<std::string> names;
  for (size_t i = 0; i < offers.size(); ++i) {
    if (offers[i].what.empty() || offers[i].names.empty()) continue;
    names.push_back(matching == Matching::byName
                        ? offers[i].names.front()
                        : fmt::format("{} at {}", offers[i].names.front(), i));
  }
  return join(names);
}

}  // namespace

std::map<uint32_t, Match> matchBindings(const gpu::Shader& shader, const std::vector<Offer>& offers,
                                        Matching matching, const std::string& source,
                                        const std::string& pass) {
  std::map<uint32_t, Match> matches;

  for (const auto& [slot, declared] : shader.bindings) {
    if (declared.kind == BindingKind::sampler) continue;
    std::optional<Match> match = slot < offers.size() ? std::optional(Match{slot}) : std::nullopt;
    if (matching == Matching::byName) match = findByName(shader, declared, offers);
    const std::string own = fmt::format(
        "{} declares {} as {}", source,
        declared.names.empty() ? fmt::format("binding {}", slot) : declared.names.front(),
        describe(declared));
    if (!match)
      throw InputError("{}, but the pass {} has only {}", own, pass, listed(offers, matching));
    const Offer& offer = offers[match->offer];
    if (!suits(declared, offer))
      throw InputError("{}, but there the pass {} has {}", own, pass, describe(offer));
    matches[slot] = *match;
  }
  for (size_t i = 0; i < offers.size(); ++i) {
    if (!offers[i].isRequired ||
        std::ranges::any_of(matches, [&](const auto& match) { return match.second.offer == i; }))
      continue;
    throw InputError(
        "{} writes nothing to {}, but there the pass {} has {}", source,
        matching == Matching::byName ? offers[i].names.front() : fmt::format("binding {}", i), pass,
        describe(offers[i]));
  }
  return matches;
}

Matching matchingFor(const gpu::Shader& shader) {
  const bool stripped = std::ranges::any_of(
      shader.bindings, [](const auto& binding) { return binding.second.names.empty(); });
  return stripped ? Matching::byPosition : Matching::byName;
}

}  // namespace pyro
