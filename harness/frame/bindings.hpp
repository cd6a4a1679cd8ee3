// What a dispatch puts into the slots of its shader.
#pragma once

#include "frame/resources.hpp"
#include "frame/sampling.hpp"
#include "shader/interface.hpp"

namespace pyro::frame {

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
  // The descriptors of a declaration. An array has as many as were put there.
  uint32_t countOf(const shader::Declaration& declared) const;

  // Visits each of those of each declaration.
  void forEachSlot(const shader::Interface& interface, const auto& visit) const {
    for (const shader::Declaration& declared : interface.declarations) {
      const uint32_t count = countOf(declared);
      for (shader::Slot slot = declared.slot; slot.element < count; ++slot.element)
        visit(declared, slot);
    }
  }

 private:
  std::vector<std::pair<shader::Slot, Binding>> entries_;
};

}  // namespace pyro::frame
