#include "explosion/pressure/array.hpp"

#include <algorithm>

#include "base/half.hpp"

namespace pyro::explosion {
namespace {

const Kernel importKernel{.name = "import_array"};
const Kernel exportKernel{.name = "export_array"};

template <class Stored, class Convert>
void uploadPacked(gpu::Stream& stream, const frame::Buffer& buffer, const Volume<float>& values,
                  const Convert& convert) {
  std::vector<Stored> packed(buffer.bytes / sizeof(Stored));
  forEachCell(values.grid, [&](Cell cell) {
    packed[kernels::packedIndex(values.grid, cell)] = convert(values[cell]);
  });
  gpu::upload(stream, buffer, packed);
}

template <class Stored, class Convert>
Volume<float> downloadPacked(gpu::Stream& stream, const frame::Buffer& buffer, Grid size,
                             const Convert& convert) {
  const auto packed = gpu::download<Stored>(stream, buffer, buffer.bytes / sizeof(Stored));
  return Volume<float>::from(
      size, [&](Cell cell) { return convert(packed[kernels::packedIndex(size, cell)]); });
}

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
  if (image_.format.isHalf()) return uploadPacked<uint16_t>(stream, buffer_, values, toHalf);
  uploadPacked<float>(stream, buffer_, values, std::identity());
}

Volume<float> Array::download(gpu::Stream& stream) const {
  if (packed_ && image_.format.isHalf())
    return downloadPacked<uint16_t>(stream, buffer_, size(), fromHalf);
  if (packed_) return downloadPacked<float>(stream, buffer_, size(), std::identity());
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
