#include "tune/candidates.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "record/statistics.hpp"

namespace pyro::tune {
namespace {

constexpr std::array numberNames{"group x", "group y", "group z", "cells x",
                                 "cells y", "cells z", "path"};

std::array<int, numberNames.size()> numbersOf(const Tuning& shape) {
  const auto& [group, cells, path] = shape;
  return {group.x, group.y, group.z, cells.x, cells.y, cells.z, path};
}

// Each has the values that its number takes in some shape of the kernel.
std::vector<Axis> axesOf(const Target& target) {
  const SearchSpace& space = target.kernel.space;
  std::vector<Tuning> shapes{target.standard};
  for (const glm::ivec3 group : space.groups) {
    for (const glm::ivec3 cells : space.cells) {
      for (int path = 0; path < space.paths; ++path) shapes.push_back({group, cells, path});
    }
  }
  std::vector<Axis> axes;
  for (const char* name : numberNames) {
    std::set<int> values;
    for (const Tuning& shape : shapes) values.insert(numbersOf(shape)[axes.size()]);
    axes.push_back({name, {values.begin(), values.end()}});
  }
  return axes;
}

// A kernel's time in each of the finals.
std::vector<double> timesOf(const std::string& kernel, const Candidate& finalist) {
  std::vector<double> times;
  for (const TrialResult& each : finalist.finals)
    times.push_back(each.kernelsMs.contains(kernel) ? each.kernelsMs.at(kernel) : 0);
  return times;
}

}  // namespace

std::vector<double> Candidate::finalMs() const {
  std::vector<double> times;
  for (const TrialResult& each : finals) times.push_back(each.ms.value_or(0));
  return times;
}

Search::Search(const Target& target, const gpu::Limits& limits, uint64_t seed)
    : targets{&target}, axes(axesOf(target)) {
  shapesAt_ = [axes = axes](const Point& point) -> std::vector<Tuning> {
    const auto at = [&](size_t axis) {
      return static_cast<int>(axes[axis].numbers[point[axis]].value_or(0));
    };
    return {{{at(0), at(1), at(2)}, {at(3), at(4), at(5)}, at(6)}};
  };
  const auto isTaken = [&target, limits, shapesAt = shapesAt_](const Point& point) {
    return target.kernel.takes(shapesAt(point).front(), limits);
  };
  model_.emplace(Space{axes, isTaken}, seed);
  Point first;
  for (const int number : numbersOf(target.standard)) {
    const auto& values = axes[first.size()].numbers;
    first.push_back(static_cast<size_t>(std::ranges::find(values, std::optional<double>(number)) -
                                        values.begin()));
  }
  candidates.push_back({first, {target.standard}});
}

Search::Search(const std::vector<Search*>& neighbours, uint64_t seed) {
  std::vector<std::vector<Tuning>> choices;
  Point first;
  for (Search* each : neighbours) {
    targets.push_back(each->targets.front());
    std::vector<Tuning>& shapes = choices.emplace_back(1, each->winner().shapes.front());
    for (const Candidate* finalist : each->finalists()) {
      if (finalist != &each->winner() && !finalist->finals.empty())
        shapes.push_back(finalist->shapes.front());
    }
    axes.push_back(
        {targets.back()->kernel.name, std::vector<std::optional<double>>(shapes.size())});
    first.push_back(0);
  }
  shapesAt_ = [choices](const Point& point) {
    std::vector<Tuning> shapes;
    for (const size_t index : point) shapes.push_back(choices[shapes.size()][index]);
    return shapes;
  };
  model_.emplace(Space{axes}, seed);
  candidates.push_back({first, shapesAt_(first)});
}

void Search::widen(size_t most) {
  ModelSearch& model = model_.value();
  for (; observed_ < candidates.size() && candidates[observed_].result; ++observed_)
    model.observe(candidates[observed_].point, candidates[observed_].searchMs());
  model.exclude(candidates.front().point);
  if (most == 0) return;
  for (const Point& point : model.propose(most)) candidates.push_back({point, shapesAt_(point)});
}

std::vector<Candidate*> Search::finalists() {
  std::vector<Candidate*> timed;
  for (Candidate& each : candidates) {
    if (each.searchMs()) timed.push_back(&each);
  }
  if (timed.empty()) return {};
  std::set<Candidate*> chosen{candidates.data()};
  std::ranges::stable_sort(timed, {}, &Candidate::searchMs);
  chosen.insert(timed.begin(), timed.begin() + std::min<std::ptrdiff_t>(3, std::ssize(timed)));
  // The frame of one that was dropped has run too seldom to be trusted.
  std::erase_if(timed, [](const Candidate* each) { return each->result->outcome != Outcome::ok; });
  std::ranges::stable_sort(timed, {},
                           [](const Candidate* each) { return each->result->frameMs(); });
  chosen.insert(timed.begin(), timed.begin() + std::min<std::ptrdiff_t>(2, std::ssize(timed)));
  return {chosen.begin(), chosen.end()};
}

void Search::chooseWinner() {
  // A gain below this share of the kernels' own time is a tie.
  constexpr double smallestGain = 0.01;
  const Candidate& first = candidates.front();
  const auto framesOf = [](const Candidate& finalist) {
    std::vector<double> times;
    for (const TrialResult& each : finalist.finals) times.push_back(each.frameMs());
    return times;
  };
  for (const Candidate& each : candidates) {
    if (first.finals.size() < 2 || each.finals.size() != first.finals.size()) continue;
    // The noise of the other kernels could pass for the gain of a short one.
    double gain = median(first.finalMs()) - median(each.finalMs());
    for (const std::string& kernel : neighboursOf(each))
      gain += median(timesOf(kernel, first)) - median(timesOf(kernel, each));
    if (gain > smallestGain * median(first.finalMs()) &&
        std::ranges::equal(framesOf(each), framesOf(first), std::less()) &&
        median(framesOf(each)) < median(framesOf(winner())))
      winner_ = static_cast<size_t>(&each - candidates.data());
  }
}

void Search::choose(const Tuning& shape) {
  winner_ = static_cast<size_t>(
      std::ranges::find(candidates, std::vector{shape}, &Candidate::shapes) - candidates.begin());
}

std::set<std::string> Search::neighboursOf(const Candidate& finalist) const {
  constexpr double change = 1.02;
  const Candidate& first = candidates.front();
  std::set<std::string> kernels;
  if (first.finals.size() < 2 || finalist.finals.size() != first.finals.size()) return kernels;
  const auto isWellBelow = [](double low, double high) { return change * low < high; };
  for (const auto& [kernel, ms] : first.finals.front().kernelsMs) {
    const std::vector<double> before = timesOf(kernel, first);
    const std::vector<double> after = timesOf(kernel, finalist);
    if (std::ranges::equal(before, after, isWellBelow) ||
        std::ranges::equal(after, before, isWellBelow))
      kernels.insert(kernel);
  }
  for (const Target* own : targets) kernels.erase(own->kernel.name);
  return kernels;
}

std::set<std::string> Search::neighbours() const {
  std::set<std::string> kernels;
  for (const Candidate& each : candidates) kernels.merge(neighboursOf(each));
  return kernels;
}

bool Search::hasTimes() const {
  return std::ranges::any_of(candidates,
                             [](const Candidate& each) { return each.searchMs().has_value(); });
}

std::vector<KernelChoice> Search::choicesOf(const Candidate& candidate) const {
  std::vector<KernelChoice> choices;
  for (const Target* target : targets)
    choices.push_back(choiceOf(*target, candidate.shapes[choices.size()]));
  return choices;
}

KernelChoice choiceOf(const Target& target, const Tuning& tuning) {
  return {target.kernel.name,  target.subject.precision(),
          target.subject.grid, tuning.group,
          tuning.cells,        tuning.path};
}

Trial trialOf(TrialKind kind, const std::string& phase, const Case& subject,
              std::vector<KernelChoice> choices) {
  std::vector<std::string> kernels;
  for (const KernelChoice& choice : choices) kernels.push_back(choice.kernel);
  return {kind,
          phase,
          subject.name,
          subject.grid,
          subject.settings,
          kind == TrialKind::kernel ? join(kernels, "+") : "",
          std::move(choices)};
}

std::string phaseOf(std::string_view stage, int round, const std::vector<KernelChoice>& rivals) {
  const std::string key = oneLine(codec::list(kernelChoiceCodec()).write(rivals));
  return fmt::format("{} {} of {}", stage, round, hashText(key).substr(0, 6));
}

}  // namespace pyro::tune
