#include "custom/data_files.hpp"

#include <cstring>

#include "base/error.hpp"
#include "base/image_files.hpp"
#include "base/npy.hpp"
#include "base/text.hpp"

namespace pyro::custom {
namespace {

class DataReader {
 public:
  DataReader(const DataFile& file, const Resource& resource, const Path& folder, NumberType type)
      : file_(file), resource_(resource), path_(folder / file.path), type_(type) {}

  Numbers read() const {
    std::error_code missing;
    const size_t bytes = std::filesystem::file_size(path_, missing);
    if (missing) throw InputError("cannot read {}: {}", path_.string(), missing.message());
    // Room for a header, and for float64 in place of any type.
    const size_t mostBytes = resource_.count() * sizeof(double) + 65536;
    const std::string ending = lowercase(path_.extension().string());
    if (ending == ".bin" || ending == ".raw") return fromRaw(bytes);
    if (ending == ".png" || ending == ".exr") return fromPicture(ending == ".png");
    if (ending == ".npz") return fromNpy(readFromNpz(path_, file_.array, mostBytes));
    if (bytes > mostBytes)
      throw InputError("{} has {} bytes, which is more than the shape {} can fill", path_.string(),
                       bytes, shapeText(resource_.fileShape()));
    return fromNpy(readFile(path_));
  }

 private:
  void requireHeld(NumberType type, const std::vector<double>& values) const {
    for (const double value : values) {
      if (!holds(type, value))
        throw InputError("{} has {}, which {} cannot hold", path_.string(),
                         value * traitsOf(type).unit, resource_.kind());
    }
  }

  Numbers fromValues(const std::vector<double>& values) const {
    const NumberType type = resource_.wideType.value_or(type_);
    requireHeld(type, values);
    Numbers numbers(type, values.size());
    numbers.write(0, values);
    return resource_.wideType ? fromBytes(asChars(numbers.bytes())) : std::move(numbers);
  }

  Numbers fromBytes(std::string_view bytes) const {
    Numbers stored(resource_.format.type, resource_.count());
    std::memcpy(stored.bytes().data(), bytes.data(), stored.bytes().size());
    if (stored.type() == type_) return stored;
    std::vector<double> values(stored.size());
    stored.read(0, values);
    Numbers converted(type_, values.size());
    converted.write(0, values);
    return converted;
  }

  Numbers fromRaw(size_t bytes) const {
    if (bytes != resource_.bytes())
      throw InputError("{} has {} bytes, but {} has {}", path_.string(), bytes, resource_.name,
                       resource_.bytes());
    std::string contents = readFile(path_);
    contents.resize(bytes);
    return fromBytes(contents);
  }

  Numbers fromNpy(std::string_view bytes) const {
    NpyArray array = parseNpy(bytes, path_.string());
    if (array.shape != resource_.fileShape())
      throw InputError("{} has the shape {}, but {} has {}", path_.string(), shapeText(array.shape),
                       resource_.name, shapeText(resource_.fileShape()));
    if (resource_.wideType && !array.wideIntegers.empty()) {
      // Only the sign can keep a 64-bit integer out of such a type.
      for (size_t i = 0; i < array.values.size(); ++i) {
        if (array.wideIntegers[i] >> 63U != 0 &&
            (array.values[i] < 0) != (resource_.wideType == NumberType::int64))
          requireHeld(resource_.type(), {array.values[i]});
      }
      return fromBytes(asChars(std::as_bytes(std::span(array.wideIntegers))));
    }
    // Integers are the levels of a normalized image.
    if (array.kind == NpyArray::Kind::integer) {
      for (double& value : array.values) value /= traitsOf(resource_.format.type).unit;
    }
    return fromValues(array.values);
  }

  // The layers or planes of an image lie one below the other in the picture.
  Numbers fromPicture(bool isPng) const {
    std::vector<size_t> shape = resource_.fileShape();
    const bool hasChannels =
        resource_.isImage ? resource_.format.channels > 1 : shape.size() > 2 && shape.back() <= 4;
    if (!hasChannels) shape.push_back(1);
    const size_t channels = shape.back();
    const size_t width = shape[shape.size() - 2];
    const size_t count = resource_.bytes() / traitsOf(resource_.type()).bytes;
    const Pixels pixels = (isPng ? readPngPixels : readExrPixels)(
        readFile(path_), path_.string(), {width, count / channels / width});
    const double white = traitsOf(resource_.type()).isInteger() ? 1 : pixels.white;
    std::vector<double> values(count);
    for (size_t i = 0; i < count; ++i)
      values[i] = pixels.values[i / channels * 4 + i % channels] / white;
    return fromValues(values);
  }

  const DataFile& file_;
  const Resource& resource_;
  Path path_;
  NumberType type_;
};

}  // namespace

Numbers readData(const DataFile& file, const Resource& resource, const Path& folder,
                 NumberType type) {
  try {
    return DataReader(file, resource, folder, type).read();
  } catch (const InputError& error) {
    throw InputError("{}: {}", file.place, error.what());
  }
}

}  // namespace pyro::custom
