// Advection and forces for a velocity on the faces; see kernels/lib/staggered.glsl.

#include "explosion/passes/common.hpp"

namespace pyro::explosion {
namespace {

// The bindings of lib/face_maccormack.glsl. Without a prediction, the faces stand in for it.
std::vector<Input> faceCorrectionInputs(bool predicted) {
  using enum frame::Filter;
  return {"face_velocity",
          "velocity",
          predicted ? "predicted_faces" : "face_velocity",
          {"face_velocity", lowest},
          {"face_velocity", highest}};
}

Kernel faceCorrectionKernel(const char* name) {
  return {.name = name,
          .fp32 = {{8, 8, 2}, {1, 1, 1}, 1},
          .fp16 = {{8, 8, 2}},
          .space = correctionSpace()};
}

}  // namespace

std::vector<Pass> staggeredPasses() {
  const Kernel advect{.name = "advect_faces",
                      .fp32 = {{8, 8, 4}},
                      .fp16 = {{8, 8, 2}, {1, 1, 2}},
                      .space = blockSpace()};
  std::vector<Pass> passes{
      {.name = "predict_faces",
       .enabled = usesMacCormack,
       .reads = {"face_velocity", "velocity"},
       .writes = {"predicted_faces"},
       .onCpu = {reference::predictFaces},
       .errors = {error_of::filtering, error_of::filteringFaces},
       .kernel = advect,
       .adjust = joinGrids},
      {.name = "correct_faces",
       .enabled = usesMacCormack,
       .reads = faceCorrectionInputs(true),
       .writes = {"face_velocity"},
       .onCpu = {reference::correctFaces},
       .errors = {error_of::filtering, error_of::filteringFaces},
       .ties = {Tie::velocityLimiter},
       .kernel = faceCorrectionKernel("correct_faces")},
      {.name = "advect_faces",
       .enabled = std::not_fn(usesMacCormack),
       .reads = {"face_velocity", "velocity"},
       .writes = {"face_velocity"},
       .onCpu = {reference::predictFaces, reference::takePredictedFaces},
       .errors = {error_of::filtering, error_of::filteringFaces},
       .kernel = advect},
      {.name = "force_faces",
       .reads = {"face_velocity", "scalars", "burn"},
       .writes = {"face_velocity"},
       .onCpu = {reference::forceFaces},
       .errors = {error_of::meanOfEight, error_of::emitterEdges},
       .kernel = {.name = "force_faces", .fp32 = {{8, 8, 4}, {1, 2, 1}}, .space = blockSpace()},
       .adjust = joinGrids},
      {.name = "centre_faces",
       .reads = {"face_velocity"},
       .writes = {"velocity"},
       .onCpu = {reference::centreFaces},
       .kernel = {.name = "centre_faces", .fp32 = {{8, 8, 4}, {1, 1, 2}}, .space = blockSpace()}},
  };
  for (Pass& pass : passes) pass = onlyIf(isStaggered, pass);
  return passes;
}

Pass advanceFaces(bool corrects) {
  std::vector<Input> inputs = faceCorrectionInputs(corrects);
  inputs.insert(inputs.end(), {"scalars", "burn"});
  Kernel kernel = faceCorrectionKernel("advance_faces");
  kernel.fp16 = {{8, 4, 4}, {1, 2, 1}};
  kernel.space.cells.emplace_back(1, 2, 1);
  kernel.leanCells = Grid(1);
  return {.name = "advance_faces",
          .replaces = {"correct_faces", "advect_faces", "force_faces"},
          .reads = inputs,
          .writes = {"face_velocity"},
          .kernel = kernel,
          .adjust = joinGrids};
}

}  // namespace pyro::explosion
