// What a dispatch puts into the slots of its shader.
#pragma once

#include "frame/resources.hpp"
#include "shader/interface.hpp"

namespace pyro::frame {

enum class Filter { nearest, linear, lowest, highest };
enum class Wrap { clamp, repeat, mirror };

struct Sampling {
  Filter filter = Filter::linear;
  Wrap wrap = Wrap::clamp;

  // As in Unity, the words in a sampler's name say how it samples.
  static Sampling named(std::string_view name);
  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the 0 in the generated code for a pointer.
  auto operator<=>(const Sampling&) const = default;
};

// A view, a way to sample, or both. The shader's declaration decides which are used.
struct Binding {
  Binding() = default;
  Binding(const Buffer& buffer) : view(buffer) {}
  Binding(const Image& image, Filter filter = Filter::linear)
      : view(image), sampling(Sampling{filter}) {}

  bool isEmpty() const { return resourceOf(view) == 0; }

  View view;
  // Without it, a sampler goes by its name.
  std::optional<Sampling> sampling;
};

class Bindings {
 public:
  Bindings() = default;
  // Fills the bindings of set 0 from 0 on. An empty entry leaves its binding out.
  Bindings(std::initializer_list<Binding> bindings);

  Binding& operator[](shader::Slot slot);
  // A binding of set 0.
  Binding& operator[](uint32_t binding) { return (*this)[{.binding = binding}]; }
  // The binding is empty if nothing was put there.
  const Binding& at(shader::Slot slot) const;

 private:
  std::vector<std::pair<shader::Slot, Binding>> entries_;
};

}  // namespace pyro::frame
