#include "tune/matrix_search.hpp"

#include "base/error.hpp"
#include "tune/model_search.hpp"

namespace pyro::tune {
namespace {

// The fastest first.
std::vector<const TriedVariant*> rightOnesOf(const ProblemTuning& tuning) {
  std::vector<const TriedVariant*> right;
  for (const TriedVariant& each : tuning.tried) {
    if (each.isRight()) right.push_back(&each);
  }
  std::ranges::stable_sort(right, {}, [](const TriedVariant* each) { return each->result.ms; });
  return right;
}

class MatrixSearch {
 public:
  MatrixSearch(VariantTrials& trials, const VariantSpace& space, const MatrixPlan& plan)
      : trials_(trials), space_(space), plan_(plan) {}

  // Each size gets the same share of the budget, and so does the compromise.
  MatrixTuning run() {
    const std::vector<Problem>& problems = space_.problems();
    const double share = problems.size() == 1 ? 1 : 1 / (static_cast<double>(problems.size()) + 1);
    MatrixTuning tuning;
    for (const Problem& problem : problems) {
      const double from = share * static_cast<double>(tuning.problems.size());
      ProblemTuning& own = tuning.problems.emplace_back(ProblemTuning{&problem});
      search(own, from, from + 0.8 * share);
      dropDoubtful(own);
      trials_.runner().beginStage(from + 0.8 * share, from + share);
      confirm(own);
    }
    trials_.runner().beginStage(1 - share, 1);
    const auto hasWinner = [](const ProblemTuning& each) { return !each.finalists.empty(); };
    if (problems.size() > 1 && std::ranges::all_of(tuning.problems, hasWinner))
      tuning.compromise = findCompromise(tuning.problems);
    return tuning;
  }

 private:
  void search(ProblemTuning& tuning, double from, double to) const {
    const Problem& problem = *tuning.problem;
    ModelSearch model(problem.space, plan_.seed);
    const size_t most = std::max<size_t>(plan_.mostTrials / space_.problems().size(), 1);
    const auto expected =
        static_cast<double>(std::min<uint64_t>(most, ModelSearch::sizeOf(problem.space.axes)));
    // The first goes alone, since the others may be checked against it.
    for (std::vector<Point> batch{problem.first}; !batch.empty();) {
      const auto shareAfter = [&](size_t count) {
        return from + (to - from) * static_cast<double>(count) / expected;
      };
      trials_.runner().beginStage(shareAfter(tuning.tried.size()), to,
                                  shareAfter(tuning.tried.size() + batch.size()));
      const std::vector<Variant> variants = variantsAt(batch);
      const RivalResults results =
          trials_.check(referencesOf(tuning), variants, hopelessMsOf(tuning));
      for (size_t i = 0; i < batch.size(); ++i) {
        const std::optional<TrialResult>& result = results[i];
        if (!result) continue;
        if (tuning.tried.empty() &&
            (result->outcome == Outcome::failed || result->outcome == Outcome::hung))
          throw DeviceError("the first variant, {}, does not run: {}; put one that does first",
                            variants[i].name, result->reason);
        tuning.tried.push_back({batch[i], variants[i].name, *result});
        model.observe(batch[i], tuning.tried.back().usableMs());
      }
      if (std::ranges::any_of(results, [](const auto& result) { return !result; })) return;
      if (tuning.tried.size() >= most) return;
      batch = model.propose(most - tuning.tried.size());
    }
    tuning.isComplete = true;
  }

  // If the device cannot run the reference, the first variant that it could run takes its place.
  std::vector<Variant> referencesOf(const ProblemTuning& tuning) const {
    std::vector<Variant> references{tuning.problem->reference};
    const auto ran = std::ranges::find_if(
        tuning.tried, [](const TriedVariant& each) { return !each.result.outputs.empty(); });
    if (ran != tuning.tried.end()) references.push_back(space_.variantAt(ran->point));
    return references;
  }

  // A variant that is this slow cannot win, and need not be checked. But the slow ones may be the
  // only right ones, so none is dropped until a dozen have had their say on the reference.
  static std::optional<double> hopelessMsOf(const ProblemTuning& tuning) {
    constexpr size_t fewestWitnesses = 12;
    const std::vector<const TriedVariant*> right = rightOnesOf(tuning);
    if (right.size() < fewestWitnesses) return std::nullopt;
    return hopelessRatio * right.front()->result.ms.value_or(0);
  }

  // Takes out those whose pass proves nothing.
  void dropDoubtful(ProblemTuning& tuning) const {
    codec::Named<std::vector<OutputRecord>> outputs;
    for (const TriedVariant& each : tuning.tried)
      outputs.emplace_back(each.name, each.result.outputs);
    const std::map<std::string, std::string> doubts =
        doubtsOnReferences(outputs, *trials_.runner().scenario().workload);
    for (TriedVariant& each : tuning.tried) {
      if (!each.isRight() || !doubts.contains(each.name)) continue;
      each.result.outcome = Outcome::unchecked;
      if (tuning.doubt.empty())
        tuning.doubt = fmt::format("{} is unchecked: {}", each.name, doubts.at(each.name));
    }
  }

  // The first right variant and the fastest others, all of which have passed the whole check.
  std::vector<const TriedVariant*> finalistsOf(ProblemTuning& tuning) const {
    constexpr size_t mostFinalists = 4;
    // Many variants may share a fault, so each turn looks at more of them.
    for (size_t count = mostFinalists;; count *= 2) {
      std::vector<const TriedVariant*> right = rightOnesOf(tuning);
      if (right.empty()) return {};
      const auto first = std::ranges::min_element(right);
      std::rotate(right.begin(), first, first + 1);
      right.resize(std::min(right.size(), count));
      std::vector<const TriedVariant*> open = right;
      std::erase_if(open, [](const TriedVariant* each) { return each->result.isFullyChecked; });
      std::vector<Point> points;
      for (const TriedVariant* each : open) points.push_back(each->point);
      const RivalResults checks =
          trials_.checkFully(referencesOf(tuning), variantsAt(points), "faults");
      bool areAllRight = true;
      for (size_t i = 0; i < open.size(); ++i) {
        TrialResult& own = std::ranges::find(tuning.tried, points[i], &TriedVariant::point)->result;
        // One that the budget has left unchecked is out, too.
        own.outcome = checks[i].value_or(TrialResult{Outcome::unchecked}).outcome;
        own.isFullyChecked = true;
        areAllRight = areAllRight && own.outcome == Outcome::ok;
      }
      right.resize(std::min(right.size(), mostFinalists));
      if (areAllRight) return right;
    }
  }

  void confirm(ProblemTuning& tuning) const {
    const std::vector<const TriedVariant*> right = finalistsOf(tuning);
    if (right.empty()) return;
    std::vector<Point> points;
    for (const TriedVariant* each : right) points.push_back(each->point);

    const std::vector<std::vector<double>> times =
        trials_.timeAgain(variantsAt(points), plan_.rounds);
    for (size_t i = 0; i < right.size(); ++i) {
      Finalist& finalist = tuning.finalists.emplace_back(
          Finalist{points[i], right[i]->name,
                   times[i].empty() ? right[i]->result.ms.value_or(0) : median(times[i])});
      if (i == 0 || times[i].empty()) continue;
      finalist.speedup = figureOfLogarithm(logSpeedupOf(times[0], times[i]));
      finalist.isConfirmed = isConfirmedGain(times[0], times[i]);
      if (finalist.isConfirmed && finalist.ms < tuning.chosen().ms) tuning.winner = i;
    }
  }

  // Nothing unless the choice is admitted at every size.
  std::optional<std::vector<Point>> atEachSize(const Point& point,
                                               const std::vector<ProblemTuning>& sizes) const {
    std::vector<Point> points;
    for (const ProblemTuning& size : sizes) {
      const auto moved = space_.movedTo(*size.problem, point);
      if (!moved) return std::nullopt;
      points.push_back(*moved);
    }
    return points;
  }

  // Of the choices that were timed at every size, those with the lowest product of their times.
  std::vector<std::vector<Point>> allRoundersOf(const std::vector<ProblemTuning>& sizes) const {
    constexpr size_t most = 3;
    std::vector<std::map<Point, double>> times;
    for (const ProblemTuning& size : sizes) {
      std::map<Point, double>& ofSize = times.emplace_back();
      for (const TriedVariant& each : size.tried) {
        if (const auto ms = each.usableMs()) ofSize[each.point] = *ms;
      }
    }
    std::multimap<double, std::vector<Point>> ranked;
    for (const auto& [point, ms] : times.front()) {
      const std::vector<Point> points = atEachSize(point, sizes).value_or(std::vector<Point>());
      double product = points.empty() ? codec::unbounded : 1;
      for (size_t i = 0; i < points.size(); ++i)
        product *= times[i].contains(points[i]) ? times[i].at(points[i]) : codec::unbounded;
      if (product < codec::unbounded) ranked.emplace(product, points);
    }
    std::vector<std::vector<Point>> best;
    for (auto each = ranked.begin(); each != ranked.end() && best.size() < most; ++each)
      best.push_back(each->second);
    return best;
  }

  std::optional<Compromise> findCompromise(const std::vector<ProblemTuning>& sizes) const {
    // A choice that wins nowhere may lose least.
    const std::vector<std::vector<Point>> allRounders = allRoundersOf(sizes);
    std::set<std::vector<Point>> choices(allRounders.begin(), allRounders.end());
    for (const ProblemTuning& size : sizes) {
      for (const Finalist& finalist : size.finalists) {
        if (const auto points = atEachSize(finalist.point, sizes)) choices.insert(*points);
      }
    }
    std::vector<Compromise> rivals;
    for (const std::vector<Point>& points : choices) rivals.push_back({points, {}});
    for (size_t size = 0; size < sizes.size() && !rivals.empty(); ++size)
      measureAt(sizes[size], size, rivals);
    if (rivals.empty()) return std::nullopt;
    return std::ranges::min(rivals, {}, [](const Compromise& each) {
      return momentsOf(logarithms(each.slowdowns)).mean;
    });
  }

  // Drops the rivals that are not right at this size, and all of them if the budget ends first.
  void measureAt(const ProblemTuning& tuning, size_t size, std::vector<Compromise>& rivals) const {
    const auto variantsOfRivals = [&] {
      std::vector<Variant> variants;
      for (const Compromise& each : rivals) variants.push_back(space_.variantAt(each.points[size]));
      return variants;
    };
    const RivalResults checks =
        trials_.checkFully(referencesOf(tuning), variantsOfRivals(), "compromise");
    for (size_t i = rivals.size(); i-- > 0;) {
      if (checks[i].value_or(TrialResult{Outcome::failed}).outcome != Outcome::ok)
        rivals.erase(rivals.begin() + static_cast<std::ptrdiff_t>(i));
    }
    std::vector<Variant> timed = variantsOfRivals();
    timed.push_back(space_.variantAt(tuning.chosen().point));
    const std::vector<std::vector<double>> times = trials_.timeAgain(timed, plan_.rounds);
    if (times.back().empty()) rivals.clear();
    for (size_t i = 0; i < rivals.size(); ++i)
      rivals[i].slowdowns.push_back(median(times[i]) / median(times.back()));
  }

  std::vector<Variant> variantsAt(const std::vector<Point>& points) const {
    std::vector<Variant> variants;
    for (const Point& point : points) variants.push_back(space_.variantAt(point));
    return variants;
  }

  VariantTrials& trials_;
  const VariantSpace& space_;
  const MatrixPlan& plan_;
};

}  // namespace

MatrixTuning tuneMatrix(VariantTrials& trials, const VariantSpace& space, const MatrixPlan& plan) {
  return MatrixSearch(trials, space, plan).run();
}

}  // namespace pyro::tune
