#include "analysis/case_checks.hpp"
#include "base/error.hpp"
#include "record/fingerprint.hpp"
#include "record/folder.hpp"

namespace pyro {
namespace {

// Those that have a fingerprint.
std::vector<const OutputRecord*> keptOutputsOf(const Measured& side) {
  std::vector<const OutputRecord*> kept;
  if (!side.record->capture) return kept;
  for (const OutputRecord& output : side.record->capture->outputs) {
    if (!output.fingerprint.empty()) kept.push_back(&output);
  }
  return kept;
}

Fingerprint fingerprintIn(const Run& run, const OutputRecord& output) {
  if (const auto fault = fingerprintFault(run.folder, output)) throw InputError("{}", *fault);
  const Path path = fingerprintPath(run.folder, output);
  return Fingerprint::decode(readFile(path), path.string(), output.count());
}

void compareOutput(const Measured& before, const OutputRecord& old, const Measured& after,
                   const CompareOptions& options, CaseComparison& result) {
  // The user may have meant the result to change with the case's settings, and must say so.
  const auto noteChange = [&](const std::string& change) {
    const std::string text = fmt::format("its output {} changed: {}", old.name, change);
    result.redefined ? result.suspect(text) : result.add(Verdict::regressed, text);
  };
  const std::vector<const OutputRecord*> outputs = keptOutputsOf(after);
  const auto found = std::ranges::find(outputs, old.name, &OutputRecord::name);
  if (found == outputs.end()) return noteChange("it is no longer a result of the frame");
  const OutputRecord& now = **found;
  if (now.hash == old.hash) return;
  if (now.shape != old.shape) return noteChange("it has another shape");
  try {
    const Fingerprint first = fingerprintIn(*before.run, old);
    const Fingerprint second = fingerprintIn(*after.run, now);
    if (old.isSorted != now.isSorted || !first.canBeComparedWith(second))
      return result.suspect(fmt::format(
          "its output {} cannot be compared, because the frame has other outputs or orders them "
          "differently",
          old.name));
    if (const auto change = first.changeTo(second, old)) return noteChange(*change);
    result.add(Verdict::unchanged, fmt::format("its output {} changed only by rounding", old.name));
  } catch (const InputError& error) {
    const std::string text =
        fmt::format("its output {} has other bits, and was not judged: {}", old.name, error.what());
    // A run that was stored without its frames has no fingerprints either.
    options.frames ? result.suspect(text) : result.add(Verdict::unchanged, text);
  }
}

}  // namespace

void compareOutputs(const std::vector<Measured>& before, const Measured& after,
                    const CompareOptions& options, CaseComparison& result) {
  if (!after.run->workload().keepsOutputs || after.record->failedCheck()) return;
  const auto baseline = std::ranges::find_if(
      before, [](const Measured& each) { return !keptOutputsOf(each).empty(); });
  // A case without outputs is from a run that kept none, or writes nothing and is unchecked.
  const bool keepsNone = keptOutputsOf(after).empty() && !after.record->isUnchecked();
  if (baseline == before.end() && keptOutputsOf(after).empty() && !keepsNone)
    return result.add(Verdict::unchanged, "it has no outputs to judge");
  if (baseline == before.end() || keepsNone) {
    return result.add(Verdict::unchanged,
                      fmt::format("its outputs were not judged, because {} kept nothing of them",
                                  keepsNone ? "the new run" : "the baseline"));
  }
  for (const OutputRecord* output : keptOutputsOf(*baseline))
    compareOutput(*baseline, *output, after, options, result);
}

}  // namespace pyro
