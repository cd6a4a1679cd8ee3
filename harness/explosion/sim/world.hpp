#pragma once

#include <map>

#include "explosion/passes/pass.hpp"
#include "explosion/pressure/solver.hpp"

namespace pyro::explosion {

// What a simulation makes besides the fields.
enum class Output { none, frame, frameAndRadiance };

// All that an engine would keep on the device. Fields go by their names in allFields().
class Resources {
 public:
  Resources(gpu::Arena& arena, const Setup& chosen, Output wanted);
  Resources(const Resources&) = delete;
  Resources& operator=(const Resources&) = delete;

  bool has(std::string_view field) const;
  Grid extent(std::string_view field) const { return fieldNamed(field).extent(setup); }
  // What a pass must move to read it, or to write it.
  uint64_t bytes(std::string_view field) const;
  gpu::Binding binding(std::string_view field, gpu::Filter filter = gpu::Filter::linear) const;
  // Each is for the fields that are stored so.
  const gpu::Image& image(std::string_view field) const { return stored_.at(field).image; }
  const gpu::Buffer& buffer(std::string_view field) const { return stored_.at(field).buffer; }
  const Array& array(std::string_view field) const;
  // Makes the other image of a pair the field's. Any other field stays as it is.
  void flip(std::string_view field);
  // All but the state, the solids and the lookup tables.
  void clearScratch(gpu::Stream& stream) const;

  Setup setup;
  Output output;
  gpu::Buffer scene;
  Domain domain;
  PressureSolver solver;

 private:
  struct Stored {
    gpu::Image image;
    gpu::Image other;
    gpu::Buffer buffer;
  };

  void allocate(gpu::Arena& arena, const Field& field);

  std::map<std::string_view, Stored> stored_;
};

// What a pass works on.
struct World : Resources {
  World(gpu::Arena& arena, const Setup& chosen, Output wanted, Launcher launcher)
      : Resources(arena, chosen, wanted), launch(std::move(launcher)) {}

  // The time at which the step being computed ends, or that the finished state has.
  double time() const { return step * setup.scene.dt; }
  bool isActive(const Emitter& emitter) const {
    return emitter.activeAt((step - 1) * setup.scene.dt);
  }
  // For a pass over a grid of this size.
  shader::StepParams stepParams(Grid size) const;

  // A field's channels as floats, with x varying fastest. Both wait for the device.
  std::vector<float> read(const Field& field) const;
  void write(const Field& field, const std::vector<float>& values);

  Launcher launch;
  int step = 0;
  SolveResult lastSolve;
};

}  // namespace pyro::explosion
