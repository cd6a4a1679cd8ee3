#pragma once

#include "sim/pass.hpp"
#include "sim/pressure/solver.hpp"

namespace pyro::sim {

// A field, and the image that the next pass writes it into.
struct PingPong {
  gpu::Image now;
  gpu::Image next;

  void swap() { std::swap(now, next); }
};

// What a simulation makes besides the fields.
enum class Output { none, frame, frameAndRadiance };

// All that an engine would keep on the device.
struct Resources {
  Resources(gpu::Arena& arena, const Setup& setup, Output output);
  Resources(const Resources&) = delete;
  Resources& operator=(const Resources&) = delete;

  gpu::Buffer scene;
  PingPong velocity;  // m/s; from the reaction to the divergence, w holds the fuel that burnt
  PingPong scalars;   // fuel, oxygen, temperature, density
  gpu::Image predictedVelocity;
  gpu::Image predictedScalars;
  gpu::Image curl;  // shares predictedVelocity's memory
  gpu::Image burn;
  Domain domain;
  PressureSolver solver;
  PingPong shadow;
  gpu::Image glowTable;
  gpu::Buffer frame;
  gpu::Buffer radiance;
};

// What a pass works on.
struct World : Resources {
  World(gpu::Arena& arena, const Setup& chosen, Output wanted, Launcher launcher)
      : Resources(arena, chosen, wanted),
        setup(chosen),
        output(wanted),
        launch(std::move(launcher)) {}

  // The time at which the step being computed ends, or that the finished state has.
  double time() const { return step * setup.scene.dt; }
  shader::StepParams stepParams() const;

  // A dispatch over all cells of a kernel that includes lib/step.glsl. `own` are its bindings from
  // 2 on, and `bytes` its traffic.
  gpu::Dispatch overCells(const gpu::Kernel& kernel, const std::vector<gpu::Binding>& own,
                          uint64_t bytes) const;
  // The same over the cells that a box touches, which move `bytesPerCell`. Nothing if there are
  // none.
  void launchOverBox(const gpu::Kernel& kernel, const std::vector<gpu::Binding>& own,
                     const Box& box, uint64_t bytesPerCell) const;

  // The sizes of a four-channel field and of one of the solver's arrays.
  uint64_t fieldBytes() const { return velocity.now.bytes(); }
  uint64_t arrayBytes() const { return solver.rhs().bytes(); }

  Setup setup;
  Output output;
  Launcher launch;
  int step = 0;
  SolveResult lastSolve;
};

Grid shadowGrid(const Setup& setup);

}  // namespace pyro::sim
