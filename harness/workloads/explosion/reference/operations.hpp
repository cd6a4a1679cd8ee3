// The work of the basic passes, on the CPU. Each pass names its functions in its declaration.
#pragma once

#include "explosion/reference/state.hpp"

namespace pyro::explosion::reference {

// The operations of a step, but for advection.
void takePredictedScalars(State& state);
void takePredictedVelocity(State& state);
void takePredictedFaces(State& state);
void emitScalars(State& state);
void emitVelocity(State& state);
void react(State& state);
void applyBuoyancy(State& state);
void moveObstacles(State& state);
void extendIntoSolids(State& state);
void emptySolids(State& state);
void findCurl(State& state);
void confine(State& state);
void findDivergence(State& state);
void removeMean(State& state);
void solve(State& state);
void subtractGradient(State& state);

// The operations of advection. The scalars move with the velocity as it is before its own.
void extendScalars(State& state, const Mask& solid);
void predictScalars(State& state);
void correctScalars(State& state);
void predictVelocity(State& state);
void correctVelocity(State& state);
void predictFaces(State& state);
void correctFaces(State& state);

// Those of conservative advection. A sweep returns the soot that enters the grid and that which
// leaves it, in cells.
glm::dvec2 carryAlong(State& state, int axis);
void weighSolids(State& state);
void giveBack(State& state);

// What acts on the velocity in a step, wherever that is stored.
void moveWithSolids(State& state);
Vec3 emittedVelocity(const State& state, Vec3 metres, Vec3 velocity);
Vec3 dragged(const State& state, Vec3 velocity);
Volume<Vec3> liftOf(const State& state);
Volume<Vec3> confinementOf(const State& state);
Scalar coarseBurnOf(const State& state);

// The face that a channel of a texel stands for, by the cell above it, and where that is in cells.
Cell faceOfTexel(const State& state, Cell texel, int axis);
Vec3 positionOfFace(Cell face, int axis);

// The other operations on a staggered velocity.
void stagger(State& state);
void centreFaces(State& state);
void forceFaces(State& state);
void confineFaces(State& state);
void divergeFaces(State& state);
void projectFaces(State& state);

// The operations of the picture.
void extractSoot(State& state);
void mapSmoke(State& state);
void marchShadow(State& state);
void sweepShadow(State& state);
void blurShadow(State& state, int axis);
void gatherGlow(State& state);
void marchRays(State& state);
// The frame that the state's radiance makes before its background: sRGB, from 0 to 1.
Volume<Vec3> toneMap(const State& state);

}  // namespace pyro::explosion::reference
