#include "custom/check/bound.hpp"

#include <cfloat>
#include <cmath>

namespace pyro::custom {
namespace {

// What a few roundings of the type explain, as a relative error.
double toleranceOf(NumberType type) {
  if (traitsOf(type).isInteger()) return 0;
  if (type == NumberType::bfloat16) return 3e-2;
  return type == NumberType::float16 || traitsOf(type).bytes == 1 ? 1e-2 : 1e-4;
}

Spacing spacingOf(NumberType type) {
  if (type == NumberType::float16) return {0x1p-10, 0x1p-24};
  if (type == NumberType::bfloat16) return {0x1p-7, FLT_MIN};
  // A GPU may round to 0 what is below the smallest normal FP32 number.
  if (type == NumberType::float32) return {FLT_EPSILON, FLT_MIN};
  if (type == NumberType::float64) return {DBL_EPSILON, DBL_MIN};
  return {0, 1 / traitsOf(type).unit};
}

ItemLayout layoutOf(const Resource& resource, const Wiring& wiring) {
  const size_t bytes = traitsOf(resource.format.type).bytes;
  for (const WiredStep& step : wiring.steps()) {
    for (const Connection& each : step.connections) {
      const size_t width = each.declared.elementBytes / bytes;
      if (each.part.resource == &resource && each.declared.writes && width > 1)
        return {width, (width - each.declared.fixedBytes / bytes % width) % width};
    }
  }
  if (resource.wideType) return {2 * (resource.shape.size() > 1 ? resource.shape.back() : 1)};
  const bool hasRows = resource.isImage ? resource.format.channels > 1 : resource.shape.size() > 1;
  return {hasRows ? resource.arrayShape().back() : 1};
}

// A value may round to the other side in any resource that it passes through, so the coarsest of
// those bounds each value. The whole output is only as coarse as its own type, unless the two
// variants store one of its sources in different types.
void addRoundingOfSources(const std::string& output, const Observation& side,
                          const Observation& other, Bound& bound) {
  for (const std::string& name : side.flow().sourcesOf(output)) {
    const NumberType type = side.wiring().plan().resource(name).format.type;
    const Resource* twin = findNamed(other.wiring().plan().resources, name);
    const bool differs = !twin || twin->format.type != type;
    if (traitsOf(type).isInteger() || !(differs || name == output || side.flow().writes(name)))
      continue;
    if (differs || name == output) bound.rounding = std::max(bound.rounding, toleranceOf(type));
    bound.relative = std::max(bound.relative, toleranceOf(type));
    bound.smallestStep = std::max(bound.smallestStep, spacingOf(type).absolute);
    if (name == output)
      bound.spacing = {std::max(bound.spacing.relative, spacingOf(type).relative),
                       std::max(bound.spacing.absolute, spacingOf(type).absolute)};
  }
}

}  // namespace

Bound boundOf(const Expectation& output, const Observation& own, const Observation& reference) {
  const Resource& resource = own.wiring().plan().resource(output.resource);
  const Resource& twin = reference.wiring().plan().resource(output.resource);
  Bound bound{.anyOrder = output.anyOrder.value_or(reference.flow().appendsTo(output.resource)),
              .items = layoutOf(twin, reference.wiring())};
  bound.mixedTypes = reference.outputs().at(output.resource).values.mixedTypes();
  if (!bound.mixedTypes.isEmpty()) {
    // Small integers that a scenario puts in place of floats look like tiny floats, and do count.
    bound.spacing = {FLT_EPSILON, 0};
    bound.relative = bound.rounding = toleranceOf(NumberType::float32);
  } else if (!traitsOf(resource.format.type).isInteger() ||
             !traitsOf(twin.format.type).isInteger()) {
    addRoundingOfSources(output.resource, own, reference, bound);
    addRoundingOfSources(output.resource, reference, own, bound);
  } else if (output.tolerance > 0) {
    bound.spacing = spacingOf(resource.format.type);
    bound.smallestStep = bound.spacing.absolute;
  }
  bound.whole = output.tolerance.value_or(bound.rounding);
  bound.isWholeStated = output.tolerance.has_value();
  bound.relative = std::max(bound.relative, bound.whole);
  if (output.rtol || output.atol) {
    bound.whole = output.tolerance.value_or(INFINITY);
    bound.relative = output.rtol.value_or(0);
    bound.atol = output.atol.value_or(0);
    bound.spacing = {};
  }
  return bound;
}

}  // namespace pyro::custom
