#include "tune/variant_space.hpp"

#include "base/error.hpp"
#include "base/filter.hpp"
#include "base/text.hpp"
#include "tune/model_search.hpp"
#include "workload/workload.hpp"

namespace pyro::tune {
namespace {

// In the order of the matrix. If the start of a large one has none, any point that is admitted.
std::optional<Point> firstPointIn(const Space& space) {
  constexpr uint64_t mostInOrder = 2 * maxCases;
  const uint64_t size = ModelSearch::sizeOf(space.axes);
  for (uint64_t index = 0; index < std::min(size, mostInOrder); ++index) {
    if (Point point = ModelSearch::pointAt(index, space.axes); space.admits(point)) return point;
  }
  if (size <= mostInOrder) return std::nullopt;
  const std::vector<Point> drawn = ModelSearch(space, 1).propose(1);
  return drawn.empty() ? std::nullopt : std::optional(drawn.front());
}

// The same among the points that have the values of `model` on the fixed axes.
std::optional<Point> firstPointLike(const Point& model, const std::vector<size_t>& fixed,
                                    const Space& space) {
  const auto completed = [&](Point point) {
    for (const size_t axis : fixed) point[axis] = model[axis];
    return point;
  };
  Space part{space.axes, [&](const Point& point) { return space.admits(completed(point)); }};
  for (const size_t axis : fixed) part.axes[axis].numbers.resize(1);
  const std::optional<Point> found = firstPointIn(part);
  return found ? std::optional(completed(*found)) : std::nullopt;
}

}  // namespace

VariantSpace::VariantSpace(OpenScenario open, const std::string& filter)
    : open_(std::move(open)),
      matrix_(openMatrix(Node(open_.document, open_.scenario.source), open_.scenario)) {
  for (const auto& [name, values] : matrix_.axes) {
    Axis& axis = axes_.emplace_back(Axis{name, {}});
    for (const Json& value : values)
      axis.numbers.push_back(value.is_number() ? std::optional(value.get<double>()) : std::nullopt);
  }
  const auto isChosen = [this, isFound = parseFilter(filter)](const Variant& variant) {
    return isFound(open_.scenario.name + "/" + variant.name) && matrix_.admits(variant);
  };
  const std::optional<Point> first =
      firstPointIn({axes_, [&](const Point& point) { return isChosen(variantAt(point)); }});
  if (!first) {
    throw InputError(
        "{}: no combination was found that `require` and `exclude` allow{}", open_.scenario.source,
        filter.empty() ? "" : fmt::format(", and whose name --filter {} matches", filter));
  }
  first_ = *first;
  workloadOf(open_.scenario)
      .check(Node(open_.document, open_.scenario.source), scenarioWith({variantAt(first_)}));

  const std::string own = problemOf(variantAt(first_));
  std::vector<size_t> sizeAxes;
  for (size_t axis = 0; axis < axes_.size(); ++axis) {
    const auto isOther = [&](const Variant& each) { return problemOf(each) != own; };
    if (axes_[axis].numbers.size() > 1)
      (std::ranges::any_of(variationsOn(axis, first_), isOther) ? sizeAxes : tunedAxes_)
          .push_back(axis);
  }
  findProblems(sizeAxes, isChosen);
}

void VariantSpace::findProblems(const std::vector<size_t>& sizeAxes,
                                const std::function<bool(const Variant&)>& isChosen) {
  constexpr uint64_t mostSizes = 16;
  const auto spaceOf = [this](const std::function<bool(const Variant&)>& admits,
                              const std::string& problem) {
    return Space{axes_, [=, this](const Point& point) {
                   const Variant variant = variantAt(point);
                   if (!admits(variant)) return false;
                   const std::string own = problem.empty() ? "" : problemOf(variant);
                   // One that cannot be planned is tried, and then fails with its reason.
                   return own.empty() || own == problem;
                 }};
  };
  std::vector<Axis> sizes;
  for (const size_t axis : sizeAxes) sizes.push_back(axes_[axis]);
  hasTooManyProblems_ = ModelSearch::sizeOf(sizes) > mostSizes;
  std::set<std::string> known;
  for (uint64_t index = 0; index < (hasTooManyProblems_ ? 1 : ModelSearch::sizeOf(sizes));
       ++index) {
    Point model = first_;
    std::vector<std::string> labels;
    for (size_t i = 0; i < sizeAxes.size() && !hasTooManyProblems_; ++i) {
      const auto& [name, values] = matrix_.axes[sizeAxes[i]];
      const Json& value = values[model[sizeAxes[i]] = ModelSearch::pointAt(index, sizes)[i]];
      labels.push_back(value.is_string() ? value.get<std::string>() : name + oneLine(value));
    }
    const std::optional<Point> first = firstPointLike(model, sizeAxes, spaceOf(isChosen, ""));
    const std::string problem = first ? problemOf(variantAt(*first)) : "";
    if (!first || !known.insert(problem).second) continue;
    const std::optional<Point> reference = firstPointIn(spaceOf(matrix_.admits, problem));
    problems_.push_back({join(labels, "-"), spaceOf(isChosen, problem), *first,
                         variantAt(reference.value_or(*first))});
  }
  if (problems_.size() == 1) problems_.front().name.clear();
}

std::optional<Point> VariantSpace::movedTo(const Problem& problem, Point point) const {
  const Point tuned = std::exchange(point, problem.first);
  for (const size_t axis : tunedAxes_) point[axis] = tuned[axis];
  return problem.space.admits(point) ? std::optional(point) : std::nullopt;
}

// It is empty for a variant that cannot be planned.
std::string VariantSpace::problemOf(const Variant& variant) const {
  try {
    return "of " + open_.scenario.workload->problemOf(open_.scenario, variant);
  } catch (const InputError&) {
    return "";
  }
}

std::vector<Variant> VariantSpace::variationsOn(size_t axis, Point point) const {
  const size_t count = axes_[axis].numbers.size();
  // The values of a long range are alike, but each listed variant may be special.
  const size_t most = axis == 0 ? count : 32;
  std::vector<Variant> variants;
  for (point[axis] = 0; point[axis] < count; point[axis] += (count + most - 1) / most) {
    if (Variant variant = variantAt(point); !problemOf(variant).empty())
      variants.push_back(std::move(variant));
  }
  return variants;
}

Scenario VariantSpace::scenarioWith(const std::vector<Variant>& variants) const {
  Scenario scenario = open_.scenario;
  for (const Variant& variant : variants) {
    if (!findNamed(scenario.variants, variant.name)) scenario.variants.push_back(variant);
  }
  return scenario;
}

Scenario VariantSpace::examples() const {
  std::vector<Variant> variants;
  for (const Problem& problem : problems_)
    variants.insert(variants.end(), {problem.reference, variantAt(problem.first)});
  const Workload& workload = workloadOf(open_.scenario);
  std::set<std::string> sources;
  const auto hasNewSource = [&](const Variant& variant) {
    const size_t before = sources.size();
    for (const shader::UserKernel& kernel : workload.userKernelsOf(scenarioWith({variant})))
      sources.insert(kernel.source);
    return sources.size() > before;
  };
  std::ranges::for_each(variants, hasNewSource);
  for (const size_t axis : tunedAxes_) {
    for (const Variant& variant : variationsOn(axis, first_)) {
      if (matrix_.admits(variant) && hasNewSource(variant)) variants.push_back(variant);
    }
  }
  Scenario scenario = scenarioWith(variants);
  workload.check(Node(open_.document, scenario.source), scenario);
  return scenario;
}

shader::Defines VariantSpace::definesOf(const Variant& variant) const {
  const Scenario alone = scenarioWith({variant});
  return workloadOf(alone).definesOf(expandCases(alone).front(), alone);
}

std::set<std::string> VariantSpace::tunedDefines() const {
  std::set<std::string> names;
  for (const Problem& problem : problems_) {
    const Variant first = variantAt(problem.first);
    const std::string own = problemOf(first);
    shader::Defines usual = definesOf(first);
    // Listed variants may differ in their size and in other things, so every axis is looked at.
    for (size_t axis = 0; axis < axes_.size(); ++axis) {
      for (const Variant& variant : variationsOn(axis, problem.first)) {
        if (problemOf(variant) != own) continue;
        for (const auto& [name, value] : definesOf(variant)) {
          if (usual[name] != value) names.insert(name);
        }
      }
    }
  }
  return names;
}

}  // namespace pyro::tune
