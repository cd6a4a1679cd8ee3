#include "explosion/pressure/array.hpp"

#include <algorithm>

#include "base/half.hpp"

namespace pyro::explosion {
namespace {

const Kernel importKernel{.name = "import_array"};
const Kernel exportKernel{.name = "export_array"};

}  // namespace

Array::Array(gpu::Arena& arena, Grid size, const Settings& settings)
    : packed_(settings.solverImpl == SolverImpl::tuned),
      image_{0, size, shader::Format::ofFloats(1, settings.halfPressure())} {
  if (packed_) {
    // One quad more, which stays 0 and stands for all that lies beyond the grid.
    buffer_ = arena.buffer((cellCount(runExtent()) * 8 + 4) * image_.format.texelBytes());
  } else {
    image_ = arena.image(size, image_.format);
  }
}

Array::Array(gpu::Arena& arena, const FlowLevels& levels, const Settings& settings)
    : levels_(&levels),
      packed_(true),
      image_{0, levels.shape().sizeOf(0), shader::Format::ofFloats(1, settings.halfPressure())} {
  makeRoom(arena);
}

void Array::makeRoom(gpu::Arena& arena) {
  if (buffer_.resource) arena.release(buffer_);
  buffer_ =
      arena.buffer(cellCount(levels_->pool().slots() * FLOW_CELLS) * image_.format.texelBytes());
}

void Array::forEachPacked(gpu::Stream& stream,
                          const std::function<void(Cell, size_t)>& visit) const {
  if (!levels_)
    return forEachCell(size(), [&](Cell cell) { visit(cell, kernels::packedIndex(size(), cell)); });
  const LevelShape& shape = levels_->shape();
  const Volume<uint32_t> slots = levels_->pool().slotsIn(stream, levels_->pool().table());
  shape.forEachStoredCell(slots, [&](int level, Cell cell) {
    const size_t number = levels_->numberOf(slots[shape.inTable(level, cell / FLOW_CELLS)]);
    visit(shape.inStack(level, cell),
          number * cellCount(Grid(FLOW_CELLS)) +
              kernels::packedIndex(Grid(FLOW_CELLS), cell % FLOW_CELLS));
  });
}

template <class Stored, class Convert>
void Array::uploadPacked(gpu::Stream& stream, const Volume<float>& values,
                         const Convert& convert) const {
  std::vector<Stored> packed(buffer_.bytes / sizeof(Stored));
  forEachPacked(stream, [&](Cell cell, size_t index) { packed[index] = convert(values[cell]); });
  gpu::upload(stream, buffer_, packed);
}

template <class Stored, class Convert>
Volume<float> Array::downloadPacked(gpu::Stream& stream, const Convert& convert) const {
  const auto packed = gpu::download<Stored>(stream, buffer_, buffer_.bytes / sizeof(Stored));
  Volume<float> values(levels_ ? levels_->shape().stack() : size());
  forEachPacked(stream, [&](Cell cell, size_t index) { values[cell] = convert(packed[index]); });
  return values;
}

Array::operator frame::Binding() const {
  return packed_ ? frame::Binding(buffer_) : frame::Binding(image_);
}

glm::ivec3 Array::runExtent() const {
  return {packed_ ? (size().x + 7) / 8 : size().x, size().y, size().z};
}

void Array::clear(gpu::Stream& stream) const {
  if (packed_) return stream.run(frame::Clear{buffer_});
  stream.run(frame::Clear{image_});
}

void Array::upload(gpu::Stream& stream, const Volume<float>& values) const {
  if (!packed_) return gpu::uploadFloats(stream, image_, values.values);
  if (image_.format.isHalf()) return uploadPacked<uint16_t>(stream, values, toHalf);
  uploadPacked<float>(stream, values, std::identity());
}

Volume<float> Array::download(gpu::Stream& stream) const {
  if (packed_ && image_.format.isHalf()) return downloadPacked<uint16_t>(stream, fromHalf);
  if (packed_) return downloadPacked<float>(stream, std::identity());
  Volume<float> values;
  values.grid = size();
  values.values = gpu::downloadFloats(stream, image_);
  return values;
}

void Array::importFrom(const Launcher& launch, const frame::Image& source) const {
  launch({&importKernel, size(), {source, {}, *this}, {}, source.bytes() + bytes()});
}

void Array::exportTo(const Launcher& launch, const frame::Image& target) const {
  launch({&exportKernel, size(), {target, {}, *this}, {}, 2 * bytes()});
}

}  // namespace pyro::explosion
