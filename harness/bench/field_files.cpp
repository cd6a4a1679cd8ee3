#include "bench/field_files.hpp"

#include "base/npy.hpp"

namespace pyro::bench {
namespace {

// `count` of the four channels of each texel, from `first` on.
std::vector<float> channelsOf(std::span<const float> texels, size_t first, size_t count) {
  std::vector<float> values(texels.size() / 4 * count);
  for (size_t i = 0; i < values.size(); ++i) values[i] = texels[i / count * 4 + first + i % count];
  return values;
}

}  // namespace

void writeSolve(const Path& folder, const sim::World& world) {
  gpu::Stream& stream = world.launch.stream();
  const Grid grid = world.setup.grid;
  writeNpy(folder / "rhs.npy", npyShape(grid), world.solver.rhs().download(stream).values);
  writeNpy(folder / "pressure.npy", npyShape(grid),
           world.solver.pressure().download(stream).values);
  const sim::SolidBits solids = world.domain.solids(stream);
  writeNpy(folder / "solid.npy", npyShape(grid),
           Volume<float>::from(grid, [&](Cell cell) { return solids.has(cell); }).values);
}

void writeFields(const Path& folder, sim::Simulation& simulation) {
  const sim::World& world = simulation.world();
  writeSolve(folder, world);

  std::vector<size_t> shape = npyShape(world.setup.grid);
  std::vector<float> texels = gpu::downloadFloats(simulation.stream(), world.scalars.now);
  size_t channel = 0;
  for (const char* name : {"fuel.npy", "oxygen.npy", "temperature.npy", "density.npy"}) {
    writeNpy(folder / name, shape, channelsOf(texels, channel++, 1));
  }
  texels = gpu::downloadFloats(simulation.stream(), world.velocity.now);
  shape.push_back(3);
  writeNpy(folder / "velocity.npy", shape, channelsOf(texels, 0, 3));

  const std::vector<glm::vec4> radiance = simulation.radiance();
  const glm::ivec2 size = world.setup.frameSize;
  writeNpy(folder / "radiance.npy", npyShape({3, size.x, size.y}),
           channelsOf({&radiance.front().x, 4 * radiance.size()}, 0, 3));
}

}  // namespace pyro::bench
