#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace pyro {

// An enum that users see. `choicesOf`, declared beside it, lists its names in order.
template <class T>
concept Choice = requires(T value) {
  choicesOf(value);
};

template <Choice T>
std::string nameOf(T value) {
  return choicesOf(value)[static_cast<size_t>(value)];
}

template <Choice T>
std::vector<std::string> choiceNames() {
  const auto names = choicesOf(T{});
  return {names.begin(), names.end()};
}

}  // namespace pyro
