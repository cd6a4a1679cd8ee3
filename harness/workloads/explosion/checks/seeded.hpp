#pragma once

// The same seeded state on the device and in the CPU reference.

#include "explosion/reference/operations.hpp"
#include "explosion/sim/simulation.hpp"

namespace pyro::explosion {

// No two faces are walls in the same ones of these, so a kernel cannot take one for another.
inline constexpr std::array tellingWalls{Walls{0b100110}, Walls{0b111000}, Walls{0b010101}};

// With this sparse_threshold, nothing is dropped that a check could notice.
inline constexpr double faintThreshold = 1e-6;

// A small scene in which every term of the step is large enough to be missed. Its grid is odd and
// uneven, and needs more than one multigrid level.
Setup seededSetup(const Settings& settings, Walls walls, bool obstacles);

// The same scene for an adaptive velocity, on a grid that is long enough for its levels to have
// borders.
Setup withLevelsOf(Setup setup, Grid grid);

// A larger one with a second emitter, and obstacles that overlap, leave the
// grid, and are too thick for any fluid to be near their middle.
Setup crowdedSetup(const Settings& settings, Walls walls);

// With emitters of the other shapes, some on paths, and a cone and a mesh in place of any
// obstacles.
Setup withRareShapes(Setup setup);
// With wind and dissipation.
Setup withWeather(Setup setup);

// The small scene for a variant, with its iterations cut to what the CPU does quickly.
Setup seededSetupFor(const Setup& variant);

// Fills the simulation with smooth fields plus noise, with traces of up to about `cellsPerStep`,
// and returns exactly what it then holds.
reference::State seed(Simulation& simulation, uint64_t number, double cellsPerStep = 1.5);

void upload(Simulation& simulation, std::string_view field, const reference::State& state);
// The fields that are carried from step to step.
void upload(Simulation& simulation, const reference::State& state);
void download(Simulation& simulation, std::string_view field, reference::State& state);
// The velocity and the scalars.
reference::State downloadFields(Simulation& simulation);

// The largest relative error of any field after one seeded step.
double referenceError(gpu::Device& device, const Setup& seeded, const Tunings& tunings = {},
                      uint64_t number = 1);

}  // namespace pyro::explosion
