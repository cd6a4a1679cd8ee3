#pragma once

// How a whole run looks beside a reference: its own scheme, converged and in FP32.

#include <list>

#include "explosion/cases/case_builder.hpp"

namespace pyro::explosion {

// A run's frames at the steps that are judged. Empty if it diverged, or does not fit the device.
using Film = std::vector<Picture>;

// The capture steps, or as many as are judged, spread evenly over them.
std::vector<int> judgedSteps(const CaptureSettings& capture);

// It runs simulations of its own, so the case's must be gone by then. It keeps the references of
// the latest grids, scenes and schemes.
class LookJudge {
 public:
  LookJudge(CaseBuilder& builder, const CaptureSettings& capture)
      : builder_(builder), steps_(judgedSteps(capture)) {}

  // Stores a frame of a reference, and returns its name.
  using KeepFrame = std::function<std::string(const Picture& frame)>;

  // Fills in the error and the floor, of the whole run and of each step, and scheme_distance.
  void judge(const CaseSetup& subject, const Film& film, const KeepFrame& keep, Capture& capture);
  // Against the reference of the case's scene at a grid.
  std::optional<double> errorAt(Grid grid, const CaseSetup& subject, const Film& film);
  // Against another case's frames.
  std::optional<double> errorFrom(const Film& other, const CaseSetup& subject, const Film& film);

 private:
  using Errors = std::vector<std::optional<double>>;  // by step

  // The reference again, disturbed by rounding.
  struct Twin {
    Film film;
    Errors errors;
  };

  struct Reference {
    std::string key;
    Setup setup;
    Film film;
    Film backdrop;                             // the same frames without the smoke and the fire
    std::array<std::optional<Twin>, 2> twins;  // in FP32 and in FP16
  };

  size_t referencesToKeep(glm::ivec2 frameSize) const;
  // Of the settings, only the scheme counts.
  Reference& referenceAt(Grid grid, const CaseSetup& subject, const Settings& scheme);
  // `rounding` disturbs every value at every step, by up to that share of itself.
  Film filmOf(const Setup& setup, double rounding, Film* backdrop);
  static Errors errorsOf(const Film& first, const Film& second, const Film& backdrop);

  CaseBuilder& builder_;
  std::vector<int> steps_;
  std::list<Reference> references_;  // the latest first
};

}  // namespace pyro::explosion
