// The last stage of advection, and every operation after it that needs only the cell itself.
// permute: field
#version 460
#include "lib/maccormack.glsl"
#include "lib/emitters.glsl"
#include "lib/reaction.glsl"
#include "lib/solid_cells.glsl"

layout(binding = 10, VECTOR_FORMAT) restrict writeonly uniform image3D newVelocity;
layout(binding = 11, VECTOR_FORMAT) restrict writeonly uniform image3D newScalars;

void main() {
  FOR_EACH_OWN(i) {
    ivec3 cell = ownCell(i);
    bool solid = isSolid(facesOf(cell));
    Fluid fluid = emitted(MACCORMACK ? macCormack(cell) : semiLagrangian(cell), cell);
    float burn = react(fluid.scalars);
    fluid.velocity = buoyed(fluid);
    if (solid) {
      fluid = solidContents(cell);
      burn = 0.0;
    }
    STORE(newVelocity, cell, vec4(fluid.velocity, burn));
    STORE(newScalars, cell, fluid.scalars);
  }
}
