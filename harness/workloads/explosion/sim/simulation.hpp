#pragma once

#include "base/picture.hpp"
#include "explosion/passes/pass.hpp"
#include "explosion/sim/snapshot.hpp"

namespace pyro::explosion {

// One variant of one scene on a device, at step 0. Its work is recorded, and runs when the stream
// is finished or something is read.
class Simulation {
 public:
  Simulation(gpu::Device& device, const Setup& setup, Output output, Tunings tunings = {},
             shader::Origin shaders = shader::Origin::chosen);

  static gpu::Footprint footprint(const Setup& setup, Output output);

  void step();
  // For a caller that does more around each pass.
  void step(const std::function<void(const PlannedPass&)>& recordPass);
  void stepTo(int target);
  void render();
  // A step and its picture: the work that is timed.
  void frame();
  // For the renderings that follow. The blur and the ground must each stay on, or off.
  void setRender(const RenderSettings& render);

  // For going through a frame one pass at a time, after the world's step has been counted up.
  const std::vector<PlannedPass>& plan() const { return plan_; }
  void record(const Pass& pass);

  // Runs so many frames from the state, to give the pools of blocks the room that those need. They
  // can then be repeated without the host. Returns the mean share of the cells that was active.
  double rehearse(const Snapshot& state, int frames);
  // What an engine would need for all that it has done so far.
  uint64_t peakBytes() const;

  World& world() { return world_; }
  gpu::Stream& stream() const { return world_.launch.stream(); }

  glm::ivec2 frameSize() const { return world_.setup.frameSize; }
  Picture picture() const;
  // Linear RGB, and the share of the background that shows through.
  std::vector<glm::vec4> radiance() const;

 private:
  void loadInitialFields();
  void setInitialState();
  void fillSolids();
  void projectInitialFlow();

  gpu::Arena arena_;
  World world_;
  std::vector<PlannedPass> plan_;
};

}  // namespace pyro::explosion
