// Combustion, cooling and buoyancy in one dispatch.
#include "lib/step.hlsli"

Texture3D<float4> velocity;
Texture3D<float4> scalars;  // fuel, oxygen, temperature, density
RWTexture3D<float4> newVelocity;
RWTexture3D<float4> newScalars;

[numthreads(8, 8, 2)]
void BurnAndRise(uint3 cell : SV_DispatchThreadID) {
  if (any(cell >= uint3(grid.size))) return;
  float4 gas = scalars[cell];

  float burn = 0;
  if (gas.z > scene.ignition && gas.x > 0.001 && gas.y > 0.001) {
    burn = min(scene.burnRate * gas.x * gas.y * scene.dt, min(gas.x, gas.y / scene.oxygenUse));
  }
  gas += burn * float4(-1, -scene.oxygenUse, scene.heat, scene.smoke);
  gas.z -= scene.cooling * gas.z * scene.dt;
  gas = max(gas, 0);

  float lift = scene.buoyancy * gas.z - scene.weight * gas.w;
  newScalars[cell] = gas;
  // The divergence takes the burnt fuel from the velocity's fourth channel.
  newVelocity[cell] = float4(velocity[cell].xyz + float3(0, lift * scene.dt, 0), burn);
}
