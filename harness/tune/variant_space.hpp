#pragma once

#include <set>

#include "scenario/document.hpp"
#include "scenario/matrix.hpp"
#include "shader/sources.hpp"
#include "tune/space.hpp"

namespace pyro::tune {

// The variants whose data has the same sizes. Only those can be checked and ranked against one
// another.
struct Problem {
  std::string name;  // such as N4096, or empty if it is the only one
  Space space;
  Point first;        // the first that the filter finds
  Variant reference;  // the first of all, which the others are held to
};

// A workload's matrix as something to search. Its variants are never all made.
class VariantSpace {
 public:
  VariantSpace(OpenScenario open, const std::string& filter);
  VariantSpace(const VariantSpace&) = delete;
  VariantSpace& operator=(const VariantSpace&) = delete;

  const Json& document() const { return open_.document; }
  const codec::Named<JsonArray>& axes() const { return matrix_.axes; }
  // Those that do not change the sizes of the data, and have several values.
  const std::vector<size_t>& tunedAxes() const { return tunedAxes_; }
  // Whether the axes make more sizes than can be tuned, so that only the first is.
  bool hasTooManyProblems() const { return hasTooManyProblems_; }
  const std::vector<Problem>& problems() const { return problems_; }
  // The point of that problem with the same values on the tuned axes, if it is admitted.
  std::optional<Point> movedTo(const Problem& problem, Point point) const;

  Variant variantAt(const Point& point) const { return matrix_.variantAt(point); }
  // Each variant is in it once, where it first stands.
  Scenario scenarioWith(const std::vector<Variant>& variants) const;
  // Enough variants to meet every source, so that a mistake in one shows before the search.
  Scenario examples() const;
  shader::Defines definesOf(const Variant& variant) const;
  // The names of those that differ among the variants of one size.
  std::set<std::string> tunedDefines() const;

 private:
  std::string problemOf(const Variant& variant) const;
  // Some variants that differ from the point on this axis alone, and are sound.
  std::vector<Variant> variationsOn(size_t axis, Point point) const;
  void findProblems(const std::vector<size_t>& sizeAxes,
                    const std::function<bool(const Variant&)>& isChosen);

  OpenScenario open_;
  VariantMatrix matrix_;
  std::vector<Axis> axes_;
  Point first_;
  std::vector<size_t> tunedAxes_;
  std::vector<Problem> problems_;
  bool hasTooManyProblems_ = false;
};

}  // namespace pyro::tune
