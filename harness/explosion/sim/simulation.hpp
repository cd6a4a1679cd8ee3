#pragma once

#include "base/picture.hpp"
#include "explosion/sim/world.hpp"

namespace pyro::explosion {

// A copy of a simulation's state, from which any variant of the same grid can go on.
struct Snapshot {
  Snapshot(gpu::Arena& arena, const Setup& setup);

  std::map<std::string_view, gpu::Image> fields;
  int step = 0;
};

// One variant of one scene on a device, at step 0. Its work is recorded, and runs when the stream
// is finished or something is read.
class Simulation {
 public:
  Simulation(gpu::Device& device, const Setup& setup, Output output, gpu::Tunings tunings = {},
             gpu::ShaderSet shaders = gpu::ShaderSet::chosen);

  static gpu::Footprint footprint(const Setup& setup, Output output);

  void step();
  void stepTo(int target);
  void render();
  // A step and its picture: the work that is timed.
  void frame();
  // For the renderings that follow. The blur must stay on, or off.
  void setRender(const RenderSettings& render);

  // For going through a frame one pass at a time, after the world's step has been counted up.
  const std::vector<PlannedPass>& plan() const { return plan_; }
  void record(const Pass& pass);

  // The snapshot has this simulation's precision.
  void save(Snapshot& snapshot);
  void restore(const Snapshot& snapshot);

  World& world() { return world_; }
  gpu::Stream& stream() const { return world_.launch.stream(); }

  Picture picture() const;
  // Linear RGB, and the share of the background that shows through.
  std::vector<glm::vec4> radiance() const;

 private:
  gpu::Arena arena_;
  World world_;
  std::vector<PlannedPass> plan_;
};

void copyField(const Launcher& launch, const gpu::Image& source, const gpu::Image& target);

}  // namespace pyro::explosion
