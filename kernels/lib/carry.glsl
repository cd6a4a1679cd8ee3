// Conservative advection along one axis. What crosses a face in a step is the gas that lies upstream
// of it, however many cells that fills:
//
//     |  cell  |  cell  |  cell  |  -->  a flow of 2.4 cells
//           [..|........|........]       two cells, and 0.4 of a third under its limited slope
//
// A sweep along one axis squeezes the gas even where the flow has no divergence. So the sweeps also
// carry how much gas each cell holds, and the flow counts gas and not cells (Easter 1993; Bendall and
// Kent 2025). Even smoke then stays even. A cell gives no more than it holds and receives, so nothing
// goes negative at any speed.
#ifndef CARRY_GLSL
#define CARRY_GLSL
#include "lib/step.glsl"

layout(binding = 2) uniform sampler3D faceVelocity;
layout(binding = 3) uniform sampler3D scalars;
layout(binding = 4) uniform sampler3D gasImage;  // 1 everywhere before the first sweep, and not read

// Of a kernel that does one sweep.
const int AXIS = ALONG_Y ? 1 : ALONG_Z ? 2 : 0;

// Fuel, oxygen and soot are stored as amounts. The temperature is the same however the gas is squeezed.
const bvec4 IS_AMOUNT = bvec4(true, true, false, true);

struct Gas {
  vec4 mixture;  // the scalars of one unit
  float amount;  // in cells
};

// The scalars and the gas that cross a face, along the axis.
struct Flux {
  vec4 scalars;
  float gas;
};

// The cells along an axis, by any one of them. An index counts its cells or its faces.
struct Line {
  ivec3 cell;
  int axis;  // a constant, or every vector that it indexes goes to memory
};

ivec3 onLine(Line line, int index) {
  line.cell[line.axis] = index;
  return line.cell;
}

Gas gasFrom(vec4 stored, float amount) {
  amount = max(amount, 1e-6);
  return Gas(mix(stored, stored * (1.0 / amount), IS_AMOUNT), amount);
}

// The samplers take the nearest texel, and clamp for nothing.
Gas sampledGasAt(Line line, int index) {
  vec3 place = (vec3(line.cell) + 0.5 + float(index - line.cell[line.axis]) * vec3(unitAlong(line.axis))) * grid.texel;
  return gasFrom(textureLod(scalars, place, 0.0), line.axis == 0 ? 1.0 : textureLod(gasImage, place, 0.0).x);
}

// Beyond the grid, it is the gas of the outermost cell. A kernel with OWN_GAS_STORAGE defines it.
Gas storedGasAt(Line line, int index);

#ifndef OWN_GAS_STORAGE
Gas storedGasAt(Line line, int index) {
  return sampledGasAt(line, index);
}
#endif

Gas withOpenEnds(Gas stored, Line line, int index) {
  bool isOutside = index < 0 ? !isWall(2 * line.axis) : index >= grid.size[line.axis] && !isWall(2 * line.axis + 1);
  return Gas(isOutside ? scene.initialScalars : stored.mixture, isOutside ? 1e30 : stored.amount);
}

Gas gasAt(Line line, int index) {
  return withOpenEnds(storedGasAt(line, index), line, index);
}

// In cells a step. Within a coarse cell it is linear along the axis, which keeps the divergence.
float storedFlowAt(Line line, int index) {
  index = clamp(index, 0, grid.size[line.axis]);
  ivec3 texel = onLine(line, index) / RATIO;
  float speed = texelFetch(faceVelocity, texel, 0)[line.axis];
  if (RATIO > 1 && index % RATIO != 0) {
    speed = mix(speed, texelFetch(faceVelocity, texel + unitAlong(line.axis), 0)[line.axis], float(index % RATIO) / RATIO);
  }
  return speed * grid.cellsPerSpeed;
}

// A wall, or a solid that reaches out of the grid.
bool isClosedEnd(Line line, int index) {
  if (index > 0 && index < grid.size[line.axis]) return false;
  ivec3 coarseSize = (grid.size + RATIO - 1) / RATIO;
  ivec3 coarse = onLine(Line(line.cell / RATIO, line.axis), index > 0 ? coarseSize[line.axis] - 1 : 0);
  return isWall(2 * line.axis + int(index > 0)) || isSolid(facesAt(coarseSize, 0, coarse));
}

float flowAt(Line line, int index) {
  return isClosedEnd(line, index) ? 0.0 : clamp(storedFlowAt(line, index), -4096.0, 4096.0);
}

// Half the mixture's rise across a cell, by van Leer's monotonized central limiter. The mixture of a
// neighbour that is nearly empty is rounding noise, and fades out.
vec4 halfSlope(Gas before, Gas own, Gas after) {
  vec4 down = (own.mixture - before.mixture) * min(16.0 * before.amount, 1.0);
  vec4 up = (after.mixture - own.mixture) * min(16.0 * after.amount, 1.0);
  return clamp(0.25 * (down + up), min(max(down, up), 0.0), max(min(down, up), 0.0));
}

// What a face may draw through a cell whose faces have these flows towards it. If the cell drains
// both ways, each side gets its share.
float drawable(float wanted, float amount, float front, float behind) {
  return behind < 0.0 ? min(wanted, amount * front / (front - behind)) : wanted;
}

// The end of a cell on the side that `slope` rises to.
vec4 endOf(Gas gas, vec4 slope, float amount) {
  return amount * (gas.mixture + (1.0 - amount * (1.0 / gas.amount)) * slope);
}

Flux fluxThrough(Line line, int face) {
  float flow = flowAt(line, face);
  int way = flow > 0.0 ? 1 : -1;
  int cell = face - max(way, 0);
  float front = abs(flow);
  float rest = front;
  Flux flux = Flux(vec4(0.0), 0.0);
  // It has no break and reads each cell afresh, or lavapipe 22 mixes up the values that it hands on.
  for (bool takesAll = true; takesAll;) {
    Gas gas = gasAt(line, cell);
    float behind = way * flowAt(line, cell - min(way, 0));
    rest = drawable(rest, gas.amount, front, behind);
    takesAll = rest > gas.amount;  // so NaN ends the loop
    if (takesAll) {
      flux = Flux(flux.scalars + gas.amount * gas.mixture, flux.gas + gas.amount);
      rest = min(rest - gas.amount, behind);
      front = behind;
      cell -= way;
    }
  }
  Gas last = gasAt(line, cell);
  vec4 slope = halfSlope(gasAt(line, cell - way), last, gasAt(line, cell + way));
  return Flux(way * (flux.scalars + endOf(last, slope, rest)), way * (flux.gas + rest));
}

#endif
