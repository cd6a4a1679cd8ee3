#include "frame/bindings.hpp"

#include <algorithm>

namespace pyro::frame {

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

uint32_t Bindings::countOf(const shader::Declaration& declared) const {
  uint32_t count = 1;
  for (size_t i = 0; declared.isArray && i < entries_.size(); ++i) {
    const shader::Slot& slot = entries_[i].first;
    if (slot.set == declared.slot.set && slot.binding == declared.slot.binding)
      count = std::max(count, slot.element + 1);
  }
  return count;
}

}  // namespace pyro::frame
