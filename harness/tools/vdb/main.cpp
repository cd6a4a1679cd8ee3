// pyrobench-vdb: turns a folder of .npy arrays into an OpenVDB file, and back. It is a program of
// its own, because the library is larger than all of pyrobench and few runs need it.
//
//   pyrobench-vdb write FOLDER FILE VOXEL NAME...
//   pyrobench-vdb read FILE FOLDER {"extent", "offset", "z_up", "most_across"}
//
// It prints warnings, or with the exit code 2 an error.

#include <fmt/format.h>
#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>
#include <openvdb/tools/Interpolation.h>
#include <glm/common.hpp>

#include <fstream>
#include <utility>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/npy.hpp"
#include "base/text.hpp"
#include "base/volume_names.hpp"

namespace pyro {
namespace {

using openvdb::FloatGrid, openvdb::Vec3d, openvdb::Vec3SGrid;

template <class VdbGrid>
openvdb::GridBase::Ptr gridOf(const NpyArray& array) {
  using Value = typename VdbGrid::ValueType;
  const auto grid = VdbGrid::create();
  auto voxels = grid->getAccessor();
  const double* next = array.values.data();
  forEachCell(Grid(array.shape[2], array.shape[1], array.shape[0]), [&](Cell cell) {
    Value value{};
    if constexpr (std::is_same_v<Value, float>) {
      value = static_cast<float>(*next++);
    } else {
      for (int axis = 0; axis < 3; ++axis) value[axis] = static_cast<float>(*next++);
    }
    if (value != Value(0)) voxels.setValue({cell.x, cell.y, cell.z}, value);
  });
  return grid;
}

void writeVdb(const Path& folder, const Path& file, double voxel, std::span<char* const> names) {
  // OpenVDB puts a voxel's centre at its index.
  const auto transform = openvdb::math::Transform::createLinearTransform(voxel);
  transform->postTranslate(Vec3d(voxel / 2));
  openvdb::GridPtrVec grids;
  for (const std::string name : names) {
    const NpyArray array = parseNpy(readFile(folder / (name + ".npy")), name);
    const bool isScalar = array.shape.size() == 3;
    openvdb::GridBase& grid =
        *grids.emplace_back(isScalar ? gridOf<FloatGrid>(array) : gridOf<Vec3SGrid>(array));
    grid.setName(name);
    grid.setTransform(transform);
    if (isScalar) grid.setGridClass(openvdb::GRID_FOG_VOLUME);
    if (!isScalar) grid.setVectorType(openvdb::VEC_CONTRAVARIANT_RELATIVE);
  }
  openvdb::io::File(file).write(grids);
}

glm::dvec3 toGlm(Vec3d vector) {
  return {vector.x(), vector.y(), vector.z()};
}

// Puts each of a file's grids on a lattice that fills a box.
class VdbReader {
 public:
  VdbReader(const Path& file, const Json& box)
      : extent_(vectorOf(box["extent"])),
        offset_(vectorOf(box["offset"])),
        zUp_(box["z_up"].get<bool>()),
        mostAcross_(box["most_across"].get<double>()) {
    std::ifstream bytes(file, std::ios::binary);
    bytes.exceptions(std::ios::failbit | std::ios::badbit);
    try {
      grids_ = *openvdb::io::Stream(bytes, false).getGrids();
    } catch (const std::ios::failure&) {
      throw InputError("the file is cut off");
    }
  }

  void writeArrays(const Path& folder) const {
    bool hasFields = false;
    for (const std::string field : {"density", "temperature", "fuel", "oxygen"}) {
      const auto grid = find<FloatGrid>(namesOfVolume(field));
      if (!grid) continue;
      if (grid->getGridClass() == openvdb::GRID_LEVEL_SET)
        throw InputError("its grid {} is a level set; convert it to a fog volume", grid->getName());
      if (!std::exchange(hasFields, true)) noteOverhang(*grid);
      const Grid size = latticeFor(*grid);
      const Volume<float> values = isUpright(*grid) ? averaged(*grid, size) : sampled(*grid, size);
      writeNpy(folder / (field + ".npy"), npyShape(values.grid), values.values);
    }
    if (writeVelocity(folder / "velocity.npy") || hasFields) return;
    std::vector<std::string> names;
    for (const auto& grid : grids_) names.push_back(grid->getName());
    throw InputError("it has no grid named density, temperature, fuel or velocity; it has {}",
                     names.empty() ? "none" : join(names));
  }

 private:
  static Vec3d vectorOf(const Json& list) {
    return Vec3d(list.get<std::array<double, 3>>().data());
  }

  Vec3d turnedToBox(Vec3d own) const { return zUp_ ? Vec3d(own.x(), own.z(), -own.y()) : own; }
  Vec3d turnedToFile(Vec3d box) const { return zUp_ ? Vec3d(box.x(), -box.z(), box.y()) : box; }

  // The first of the names that the file has.
  template <class VdbGrid>
  typename VdbGrid::Ptr find(const std::vector<std::string>& names) const {
    for (const std::string& name : names) {
      for (const auto& grid : grids_) {
        if (lowercase(grid->getName()) != name) continue;
        if (!grid->isType<VdbGrid>())
          throw InputError("its grid {} holds {}; expected {}", grid->getName(), grid->valueType(),
                           openvdb::typeNameAsString<typename VdbGrid::ValueType>());
        return openvdb::gridPtrCast<VdbGrid>(grid);
      }
    }
    return nullptr;
  }

  Grid latticeFor(const openvdb::GridBase& grid) const {
    const double longest = std::max({extent_.x(), extent_.y(), extent_.z()});
    const Vec3d voxel = grid.voxelSize();
    const double spacing =
        std::max(std::min({voxel.x(), voxel.y(), voxel.z()}), longest / mostAcross_);
    return glm::max(Grid(glm::round(toGlm(extent_) / spacing)), 4);
  }

  // Whether its voxels are boxes along the axes.
  static bool isUpright(const FloatGrid& grid) {
    const openvdb::math::Transform& transform = grid.transform();
    return transform.isLinear() &&
           transform.indexToWorld(openvdb::BBoxd(Vec3d(0), Vec3d(1))).volume() <
               1.001 * std::abs(transform.voxelVolume());
  }

  // Each voxel or tile is shared among the cells that it overlaps, so the total holds.
  Volume<float> averaged(const FloatGrid& grid, Grid size) const {
    const auto cellsAt = [&](Vec3d index) {
      return toGlm((turnedToBox(grid.indexToWorld(index)) + offset_) / extent_) * glm::dvec3(size);
    };
    Volume<float> means(size, grid.background());
    for (auto value = grid.cbeginValueOn(); value; ++value) {
      const glm::dvec3 one = cellsAt(value.getBoundingBox().min().asVec3d() - 0.5);
      const glm::dvec3 other = cellsAt(value.getBoundingBox().max().asVec3d() + 0.5);
      const glm::dvec3 low = glm::clamp(glm::min(one, other), glm::dvec3(0), glm::dvec3(size));
      const glm::dvec3 high = glm::clamp(glm::max(one, other), glm::dvec3(0), glm::dvec3(size));
      const Cell first(low);
      forEachCell(Grid(glm::ceil(high)) - first, [&](Cell step) {
        const glm::dvec3 corner(first + step);
        const glm::dvec3 overlap = glm::min(high, corner + 1.0) - glm::max(low, corner);
        means[first + step] +=
            static_cast<float>(overlap.x * overlap.y * overlap.z) * (*value - grid.background());
      });
    }
    return means;
  }

  template <class VdbGrid>
  Volume<typename VdbGrid::ValueType> sampled(const VdbGrid& grid, Grid size) const {
    const auto voxels = grid.getConstUnsafeAccessor();
    return Volume<typename VdbGrid::ValueType>::from(size, [&](Cell cell) {
      const Vec3d metres =
          (Vec3d(cell.x, cell.y, cell.z) + 0.5) * extent_ / Vec3d(size.x, size.y, size.z);
      const Vec3d index = grid.worldToIndex(turnedToFile(metres - offset_));
      if constexpr (std::is_same_v<VdbGrid, Vec3SGrid>) {
        if (grid.getGridClass() == openvdb::GRID_STAGGERED)
          return openvdb::tools::StaggeredBoxSampler::sample(voxels, index);
      }
      return openvdb::tools::BoxSampler::sample(voxels, index);
    });
  }

  // Returns whether there is one. Houdini may save its components as three grids.
  bool writeVelocity(const Path& path) const {
    Volume<openvdb::Vec3s> flow;
    if (const auto whole = find<Vec3SGrid>(namesOfVolume("velocity")))
      flow = sampled(*whole, latticeFor(*whole));
    for (int axis = 0; axis < 3; ++axis) {
      const auto part = find<FloatGrid>(namesOfVelocityAlong(axis));
      if (!part) continue;
      if (flow.values.empty()) flow = Volume(latticeFor(*part), openvdb::Vec3s(0));
      const Volume<float> values = sampled(*part, flow.grid);
      forEachCell(flow.grid, [&](Cell cell) { flow[cell][axis] = values[cell]; });
    }
    if (flow.values.empty()) return false;
    std::vector<float> floats;
    floats.reserve(3 * flow.values.size());
    for (const openvdb::Vec3s& own : flow.values) {
      const openvdb::Vec3s turned(turnedToBox(own));
      floats.insert(floats.end(), {turned.x(), turned.y(), turned.z()});
    }
    std::vector<size_t> shape = npyShape(flow.grid);
    shape.push_back(3);
    writeNpy(path, shape, floats);
    return true;
  }

  void noteOverhang(const FloatGrid& grid) const {
    double all = 0;
    double outside = 0;
    openvdb::BBoxd reach;
    for (auto value = grid.cbeginValueOn(); value; ++value) {
      const Vec3d metres =
          turnedToBox(grid.indexToWorld(value.getBoundingBox().getCenter())) + offset_;
      const double amount = std::abs(*value) * static_cast<double>(value.getVoxelCount());
      all += amount;
      if (!openvdb::BBoxd(Vec3d(0), extent_).isInside(metres)) outside += amount;
      reach.expand(metres);
    }
    if (outside <= 0.01 * all) return;
    fmt::print(
        "{:.0f}% of its {} lies outside the box, which starts at 0; it reaches from ({:.3g}) to "
        "({:.3g}) m, so set scene.initial.offset or scene.width\n",
        100 * outside / all, grid.getName(),
        fmt::join(reach.min().asPointer(), reach.min().asPointer() + 3, ", "),
        fmt::join(reach.max().asPointer(), reach.max().asPointer() + 3, ", "));
  }

  Vec3d extent_;
  Vec3d offset_;
  bool zUp_;
  double mostAcross_;
  openvdb::GridPtrVec grids_;
};

}  // namespace
}  // namespace pyro

int main(int count, char** values) try {
  const std::span<char* const> words(values, static_cast<size_t>(count));
  const std::string verb = count >= 5 ? words[1] : "";
  openvdb::initialize();
  if (verb == "write") {
    pyro::writeVdb(words[2], words[3], std::stod(words[4]), words.subspan(5));
  } else if (verb == "read") {
    pyro::VdbReader(words[2], pyro::parseJson(words[4], "the box")).writeArrays(words[3]);
  } else {
    throw pyro::InputError("pyrobench runs this program when it needs it");
  }
  return 0;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 2;
}
