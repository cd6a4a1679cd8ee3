#pragma once

#include "custom/plan.hpp"

namespace pyro::custom {

// What a target comes to: a range of a buffer, or some levels and layers of an image.
struct Part {
  const Resource* resource = nullptr;  // of an image, its first level
  frame::View view{};                  // It has no id yet.

  // The resources of the plan that it covers.
  std::span<const Resource> levels() const;
};

// Of an image for which the target states no level, it takes all or the first. Errors start with
// `place`.
enum class Levels { first, all };
Part partOf(const Target& target, const Plan& plan, const std::string& place,
            Levels levels = Levels::first);
// The same for a target that must be a buffer.
Part rangeOf(const Target& target, const Plan& plan, const std::string& place);

}  // namespace pyro::custom
