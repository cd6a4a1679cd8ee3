#include "explosion/reading/inputs.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "explosion/files/initial_fields.hpp"
#include "explosion/files/vdb.hpp"
#include "explosion/reading/case_setup.hpp"
#include "explosion/scene/meshes.hpp"

namespace pyro::explosion {
namespace {

// Of the cases with one scene, that with the fewest cells.
std::vector<CaseSetup> coarsestOfEachScene(const Scenario& scenario) {
  std::map<std::string, CaseSetup> found;
  for (const CaseSetup& subject : setupsOf(scenario)) {
    CaseSetup& kept =
        found.try_emplace(oneLine(memberOf(subject.sections, "scene")), subject).first->second;
    if (cellCount(subject.setup.velocityGrid()) < cellCount(kept.setup.velocityGrid()))
      kept = subject;
  }
  std::vector<CaseSetup> cases;
  cases.reserve(found.size());
  for (const auto& entry : found) cases.push_back(entry.second);
  return cases;
}

void checkSizes(const Scenario& scenario) {
  const bool writesVolumes = scenario.capture.has(FileFormat::vdb);
  for (const CaseSetup& subject : setupsOf(scenario)) {
    if ((writesVolumes || subject.setup.scene.initial.comesFromFiles()) &&
        cellCount(subject.grid) > maxCellsInFiles)
      throw InputError("{} has more cells than 512^3, which is the limit with {}", subject.name,
                       writesVolumes ? "vdb in capture.formats" : "scene.initial.from");
  }
  if (writesVolumes) requireVdbProgram("vdb in capture.formats");
}

void noteFlaws(const Shape& mesh, bool isObstacle, const CaseSetup& subject,
               std::set<std::string>& warnings) {
  if (const size_t open = countOpenEdges(meshAt(subject.setup.folder / mesh.file).triangles);
      open > 0)
    warnings.insert(
        fmt::format("{} has holes, with {} around them; a point is inside if the mesh surrounds it "
                    "on most sides",
                    mesh.file, counted(open, "open edge")));
  // Rays that only graze a smooth mesh come to less.
  constexpr double notableShare = 0.15;
  if (mesh.field->thinShare > notableShare)
    warnings.insert(fmt::format("{:.0f}% of {} is thinner than a cell in {}, {}",
                                100 * mesh.field->thinShare, mesh.file, subject.name,
                                isObstacle && isSheet(mesh)
                                    ? "so it is thickened by half a cell"
                                    : "where the flow may miss it; give it a `thicken` of half a "
                                      "cell, or check its `scale`"));
  const Box box = mesh.bounds(0);
  const Vec3 extent = subject.setup.scene.extent(subject.grid);
  if (glm::length(box.high - box.low) > 10 * glm::length(extent))
    warnings.insert(fmt::format("{} is {:.0f} m across, far more than the box; check its `scale`",
                                mesh.file, glm::length(box.high - box.low)));
}

}  // namespace

std::set<std::string> sceneFilesOf(const Scenario& scenario) {
  std::set<std::string> names;
  const auto add = [&](const std::vector<Path>& files) {
    for (const Path& file : files)
      names.insert(
          (scenario.folder.empty() ? file : file.lexically_proximate(scenario.folder)).string());
  };
  for (const CaseSetup& subject : coarsestOfEachScene(scenario)) {
    for (const Shape* shape : subject.setup.scene.shapes()) {
      if (!shape->file.empty()) add(meshAt(scenario.folder / shape->file).files);
    }
    if (subject.setup.scene.initial.comesFromFiles()) add(initialFilesOf(subject.setup));
  }
  return names;
}

std::vector<std::string> checkFiles(const Scenario& scenario) {
  checkSizes(scenario);
  std::set<std::string> warnings;
  for (const CaseSetup& subject : coarsestOfEachScene(scenario)) {
    const Setup flow = withMeshes(subject.setup.ofVelocity());
    for (const Emitter& emitter : flow.scene.emitters) {
      if (emitter.shape.field) noteFlaws(emitter.shape, false, subject, warnings);
    }
    for (const Obstacle& obstacle : flow.scene.obstacles) {
      if (obstacle.field) noteFlaws(obstacle, true, subject, warnings);
    }
    // The scenario's reader has seen all but the meshes.
    if (const auto fault = asSimulated(flow).scene.whyNoFluid(
            flow.grid, lastStepOf(scenario.measure, scenario.capture)))
      throw InputError("scene.obstacles of {}: {}", subject.name, *fault);
    if (!flow.scene.initial.comesFromFiles()) continue;
    const std::vector<std::string>& more = initialFieldsOf(subject.setup).warnings;
    warnings.insert(more.begin(), more.end());
  }
  return {warnings.begin(), warnings.end()};
}

}  // namespace pyro::explosion
