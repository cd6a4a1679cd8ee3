#include "frame/sampling.hpp"

#include <algorithm>
#include <bit>

#include "base/text.hpp"

namespace pyro::frame {
namespace {

// The longer of two words that start alike comes first.
constexpr std::array<std::pair<std::string_view, Wrap>, 5> wrapWords{
    {{"clamp", Wrap::clamp},
     {"repeat", Wrap::repeat},
     {"mirroronce", Wrap::mirrorOnce},
     {"mirror", Wrap::mirror},
     {"border", Wrap::border}}};

// If the text starts with a way to wrap, this applies it and returns its length with its axes.
size_t applyWrap(std::string_view text, Sampling& sampling) {
  const std::string lower = lowercase(text);
  for (const auto& [word, wrap] : wrapWords) {
    if (!lower.starts_with(word)) continue;
    size_t end = std::min(lower.find_first_not_of("uvw", word.size()), lower.size());
    // The W of ClampWater starts a word, and is no axis.
    if (end < text.size() && text[end] >= 'a' && text[end] <= 'z') end = word.size();
    if (end == word.size()) sampling.wraps.fill(wrap);
    for (size_t at = word.size(); at < end; ++at)
      sampling.wraps.at(static_cast<size_t>(lower[at] - 'u')) = wrap;
    return end;
  }
  return 0;
}

// The words that Unity also finds within a name.
bool applyFilter(std::string_view word, Sampling& sampling) {
  for (const uint8_t times : std::array<uint8_t, 4>{2, 4, 8, 16}) {
    if (word != "aniso" + std::to_string(times)) continue;
    sampling.anisotropy = times;
    return true;
  }
  if (word == "point") sampling.filter = Filter::nearest;
  if (word == "trilinear") sampling.blendsMips = true;
  return word == "point" || word == "trilinear" || word == "linear";
}

}  // namespace

Sampling Sampling::named(std::string_view name) {
  Sampling sampling;
  const std::string lower = lowercase(name);
  for (const char* word : {"point", "trilinear", "aniso2", "aniso4", "aniso8", "aniso16"}) {
    if (lower.find(word) != std::string::npos) applyFilter(word, sampling);
  }
  for (size_t at = 0; at < name.size();)
    at += std::max<size_t>(applyWrap(name.substr(at), sampling), 1);
  return sampling;
}

std::optional<Sampling> Sampling::parse(std::string_view text) {
  Sampling sampling;
  for (const std::string& word : split(lowercase(text), '_')) {
    if (word == "min" || word == "max") {
      sampling.filter = word == "min" ? Filter::lowest : Filter::highest;
    } else if (word == "black" || word == "white") {
      sampling.border = word == "black" ? Border::black : Border::white;
    } else if (word == "unnormalized") {
      sampling.countsTexels = true;
    } else if (word.empty() ||
               (!applyFilter(word, sampling) && applyWrap(word, sampling) != word.size())) {
      return std::nullopt;
    }
  }
  return sampling;
}

uint64_t Sampling::key() const {
  return std::bit_cast<uint64_t>(*this);
}

}  // namespace pyro::frame
