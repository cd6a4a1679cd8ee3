#include "frame/bindings.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace pyro::frame {

Sampling Sampling::named(std::string_view name) {
  const auto has = [words = lowercase(name)](const char* word) {
    return words.find(word) != std::string::npos;
  };
  return {has("point") ? Filter::nearest : Filter::linear, has("repeat")   ? Wrap::repeat
                                                           : has("mirror") ? Wrap::mirror
                                                                           : Wrap::clamp};
}

Bindings::Bindings(std::initializer_list<Binding> bindings) {
  uint32_t number = 0;
  for (const Binding& binding : bindings) (*this)[number++] = binding;
}

Binding& Bindings::operator[](shader::Slot slot) {
  for (auto& [place, binding] : entries_) {
    if (place == slot) return binding;
  }
  constexpr size_t usualCount = 12;
  entries_.reserve(usualCount);
  return entries_.emplace_back(slot, Binding()).second;
}

const Binding& Bindings::at(shader::Slot slot) const {
  static const Binding empty;
  for (const auto& [place, binding] : entries_) {
    if (place == slot) return binding;
  }
  return empty;
}

}  // namespace pyro::frame
