#include "report/pairs.hpp"

#include <fmt/core.h>

#include "analysis/claims.hpp"
#include "base/text.hpp"
#include "record/folder.hpp"
#include "report/caption.hpp"

namespace pyro {
namespace {

// The case of a variant at a grid, if it got as far as a frame.
const CaseRecord* filmedCase(const Run& run, const std::string& variant, const std::string& grid) {
  for (const CaseRecord* record : casesOfVariant(run, variant)) {
    if (gridName(record->subject.grid) == grid && record->capture &&
        !record->capture->totals.empty())
      return record;
  }
  return nullptr;
}

struct Frames {
  int step = 0;
  Picture left;
  Picture right;
};

// Nothing if a side has no intact frame at that step, or the step was not judged.
std::optional<Frames> framesAt(const Run& run, const Pair& pair, const Totals& right) {
  if (frameFault(run.folder, pair.right->subject, right)) return std::nullopt;
  Path left = referencePath(run.folder, right.referenceFrame);
  if (pair.left && pair.left->capture) {
    const std::vector<Totals>& steps = pair.left->capture->totals;
    const auto same = std::ranges::find(steps, right.step, &Totals::step);
    if (same == steps.end() || frameFault(run.folder, pair.left->subject, *same))
      return std::nullopt;
    left = framePath(run.folder, pair.left->subject, right.step);
  }
  if (!pathExists(left)) return std::nullopt;
  const auto read = [](const Path& file) { return decodePng(readFile(file), file.string()); };
  return Frames{right.step, read(left),
                read(framePath(run.folder, pair.right->subject, right.step))};
}

std::optional<Frames> mostDifferentFrames(const Run& run, const Pair& pair) {
  const std::vector<Totals> steps = pair.right->capture.value_or(Capture()).totals;
  const bool someAreJudged =
      std::ranges::any_of(steps, [](const Totals& each) { return each.distance.has_value(); });
  std::optional<Frames> most;
  double lowestPsnr = 0;
  for (const Totals& totals : steps) {
    if (someAreJudged && !totals.distance) continue;
    std::optional<Frames> frames = framesAt(run, pair, totals);
    if (!frames) continue;
    const double agreement = psnr(frames->left, frames->right);
    if (most && agreement >= lowestPsnr) continue;
    most = std::move(frames);
    lowestPsnr = agreement;
  }
  return most;
}

// The variant's name, and a line for each setting in which it differs from the other side.
std::string captionOf(const CaseRecord* own, const CaseRecord* other) {
  if (!own) return "the reference";
  std::string caption = own->subject.variant;
  for (const auto& [name, value] : own->subject.settings.items()) {
    if (other && value != memberOf(other->subject.settings, name))
      caption += fmt::format("\n{}: {}", name,
                             value.is_string() ? value.get<std::string>() : oneLine(value));
  }
  return caption;
}

}  // namespace

std::vector<Pair> pairsOf(const Run& run) {
  std::vector<Pair> pairs;
  for (const ClaimResult& result : testClaims(run)) {
    const Claim& claim = result.claim;
    if (claim.metric != common_metric::frameDistance || !claim.of) continue;
    const CaseRecord* right = filmedCase(run, *claim.of, result.grids);
    const CaseRecord* left = claim.over ? filmedCase(run, *claim.over, result.grids) : nullptr;
    if (!right || (claim.over && !left)) continue;
    if (std::ranges::any_of(
            pairs, [&](const Pair& each) { return each.left == left && each.right == right; }))
      continue;
    std::string name = fmt::format("{}-vs-{}{}", *claim.of, claim.over.value_or("reference"),
                                   claim.grid ? "_" + result.grids : "");
    // A variant can be named "reference", or have "-vs-" in its name.
    while (std::ranges::count(pairs, pairPath(run.folder, name), &Pair::file) > 0) name += "-2";
    pairs.push_back({claim.text, pairPath(run.folder, name), left, right});
  }
  return pairs;
}

void writePairs(const Run& run) {
  for (const Pair& pair : pairsOf(run)) {
    std::optional<Frames> frames = mostDifferentFrames(run, pair);
    if (!frames) continue;
    auto& [step, left, right] = *frames;
    const std::string when = fmt::format("\n{}, step {}", gridName(pair.right->subject.grid), step);
    writeCaption(left, captionOf(pair.left, pair.right) + when);
    writeCaption(right, captionOf(pair.right, pair.left) + when);
    Picture both(left.width + right.width, left.height);
    paste(left, both, 0, 0);
    paste(right, both, left.width, 0);
    writeFile(pair.file, encodePng(both));
  }
}

}  // namespace pyro
