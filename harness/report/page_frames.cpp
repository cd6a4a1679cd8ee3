#include "record/figures.hpp"
#include "record/folder.hpp"
#include "report/gallery.hpp"
#include "report/page_parts.hpp"
#include "report/pairs.hpp"

namespace pyro {
namespace {

struct FrameFile {
  const Case* subject;
  const Totals* totals;
  Path path;
};

// The frames that are intact, those of the largest grids first.
std::vector<FrameFile> framesOf(const Run& run) {
  std::vector<FrameFile> frames;
  for (const CaseRecord& record : run.cases) {
    if (!record.capture) continue;
    for (const Totals& totals : record.capture->totals) {
      const Path path = framePath(run.folder, record.subject, totals.step);
      if (!frameFault(run.folder, record.subject, totals))
        frames.push_back({&record.subject, &totals, path});
    }
  }
  std::ranges::stable_sort(frames, std::greater(),
                           [](const FrameFile& each) { return cellCount(each.subject->grid); });
  return frames;
}

}  // namespace

Json framesData(const Run& run, size_t runsWithFrames, Json& pictures) {
  const std::vector<FrameFile> frames = framesOf(run);
  const std::vector<Pair> pairs = pairsOf(run);
  std::vector<Path> wanted(pairs.size());
  std::ranges::transform(pairs, wanted.begin(), &Pair::file);
  for (const auto& [subject, totals, path] : frames) {
    wanted.insert(wanted.end(), {path, referencePath(run.folder, totals->referenceFrame),
                                 referencePath(run.folder, totals->floorFrame)});
  }
  Gallery gallery(wanted, runsWithFrames);
  JsonArray shownPairs;
  for (const Pair& pair : pairs) {
    if (gallery.isFull() || !pathExists(pair.file)) continue;
    shownPairs.emplace_back(JsonObject{{"claim", pair.claim}, {"picture", gallery.add(pair.file)}});
  }
  JsonArray places;
  for (const auto& [subject, totals, path] : frames) {
    if (gallery.isFull()) break;
    places.emplace_back(
        JsonObject{{"case", subject->name},
                   {"variant", subject->variant},
                   {"grid", gridName(subject->grid)},
                   {"step", totals->step},
                   {"error", totals->distance},
                   {"floor", totals->floor},
                   {"picture", gallery.add(path)},
                   {"reference", gallery.add(referencePath(run.folder, totals->referenceFrame))},
                   {"twin", gallery.add(referencePath(run.folder, totals->floorFrame))}});
  }
  pictures.update(gallery.pictures());

  Json limits = Json::object();
  for (const CaseRecord& record : run.cases) {
    if (const auto limit = record.capture
                               ? ownResultsOf(run.workload()).distanceLimit(*record.capture)
                               : std::nullopt)
      limits[record.subject.name] = *limit;
  }
  return JsonObject{{"halved", gallery.isHalved()},
                    {"omitted", frames.size() - places.size()},
                    {"pairs", std::move(shownPairs)},
                    {"places", std::move(places)},
                    {"limits", std::move(limits)}};
}

}  // namespace pyro
