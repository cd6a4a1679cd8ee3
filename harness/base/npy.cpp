#include "base/npy.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/error.hpp"
#include "base/half.hpp"
#include "base/text.hpp"

namespace pyro {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

struct Header {
  char type = 'f';
  size_t itemBytes = 0;
  bool bigEndian = false;
  bool fortranOrder = false;
  std::vector<size_t> shape;
};

uint64_t unsignedFrom(std::string_view bytes, bool bigEndian) {
  uint64_t value = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    value = value << 8U | static_cast<unsigned char>(bytes[bigEndian ? i : bytes.size() - 1 - i]);
  }
  return value;
}

// What follows `key` and its colon in the header's Python dictionary.
std::string_view valueOf(std::string_view header, std::string_view key, std::string_view source) {
  const size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) {
    throw InputError("{}: the .npy header is damaged: it has no '{}'", source, key);
  }
  return trimmed(header.substr(colon + 1));
}

std::vector<size_t> parseShape(std::string_view tuple, std::string_view source) {
  const size_t end = tuple.find(')');
  bool valid = tuple.starts_with('(') && end != std::string_view::npos;
  std::vector<size_t> shape;
  for (const std::string& part : split(valid ? tuple.substr(1, end - 1) : "", ',')) {
    const std::string_view digits = trimmed(part);
    if (digits.empty()) continue;
    const auto [rest, error] = std::from_chars(digits.begin(), digits.end(), shape.emplace_back());
    valid = valid && error == std::errc() && (rest == digits.end() || *rest == 'L');
  }
  if (!valid) throw InputError("{}: the .npy header is damaged: its shape is unreadable", source);
  return shape;
}

Header parseHeader(std::string_view text, std::string_view source) {
  const std::string_view quoted = valueOf(text, "descr", source);
  const std::string_view type = quoted.substr(0, quoted.find_first_of("'\"", 1) + 1);
  const std::vector<std::string> known{"f2", "f4", "f8", "b1", "i1", "i2",
                                       "i4", "i8", "u1", "u2", "u4", "u8"};
  if (type.size() != 5 || std::string_view("<>|=").find(type[1]) == std::string_view::npos ||
      std::ranges::find(known, type.substr(2, 2)) == known.end()) {
    throw InputError(
        "{}: the data type {} is not supported; save it as float16, float32 or float64", source,
        validUtf8(utf8Prefix(type, 20)));
  }
  return {.type = type[2],
          .itemBytes = static_cast<size_t>(type[3] - '0'),
          .bigEndian = type[1] == '>',
          .fortranOrder = valueOf(text, "fortran_order", source).starts_with("True"),
          .shape = parseShape(valueOf(text, "shape", source), source)};
}

double decode(std::string_view item, const Header& header) {
  const uint64_t bits = unsignedFrom(item, header.bigEndian);
  if (header.type == 'i') {
    const size_t unused = 64 - 8 * header.itemBytes;
    return static_cast<double>(static_cast<int64_t>(bits << unused) >> unused);
  }
  if (header.type != 'f') return static_cast<double>(bits);
  if (header.itemBytes == 2) return fromHalf(static_cast<uint16_t>(bits));
  if (header.itemBytes == 4) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return std::bit_cast<double>(bits);
}

// Where the element with this C-order index lies in a Fortran-order file.
size_t fortranIndex(size_t index, const std::vector<size_t>& shape) {
  size_t stored = 0;
  for (size_t axis = shape.size(); axis-- > 0;) {
    stored = stored * shape[axis] + index % shape[axis];
    index /= shape[axis];
  }
  return stored;
}

Volume<double> toVolume(NpyArray array, const Path& path) {
  const auto outOfRange = [](size_t side) { return side < 4 || side > 2048; };
  if (array.shape.size() != 3 || std::ranges::any_of(array.shape, outOfRange)) {
    throw InputError("{}: found the shape {}; expected 3 dimensions [z, y, x], each 4 to 2048",
                     path.string(), shapeText(array.shape));
  }
  Volume<double> volume;
  volume.grid = Grid(array.shape[2], array.shape[1], array.shape[0]);
  volume.values = std::move(array.values);
  forEachCell(volume.grid, [&](Cell cell) {
    if (std::isfinite(volume[cell])) return;
    throw InputError("{}: found {} at [{}, {}, {}]; every value must be finite", path.string(),
                     std::isnan(volume[cell]) ? "NaN" : "infinity", cell.z, cell.y, cell.x);
  });
  return volume;
}

// All that comes before the values.
std::string headerOf(const std::vector<size_t>& shape, NumberType type) {
  std::string header = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': {}, }}",
                                   std::endian::native == std::endian::big ? '>' : '<',
                                   traitsOf(type).letter, traitsOf(type).bytes, shapeText(shape));
  // The data starts at a multiple of 64 bytes, after 10 bytes of preamble.
  header.append(63 - (header.size() + 10) % 64, ' ').append("\n");
  const std::string versionAndLength{1, 0, static_cast<char>(header.size() % 256),
                                     static_cast<char>(header.size() / 256)};
  return std::string(magic) + versionAndLength + header;
}

void writeArray(const Path& path, const std::vector<size_t>& shape, NumberType type,
                std::span<const std::byte> values) {
  writeFile(path, {headerOf(shape, type), asChars(values)});
}

}  // namespace

std::string shapeText(const std::vector<size_t>& shape) {
  std::vector<std::string> sides(shape.size());
  std::ranges::transform(shape, sides.begin(), [](size_t side) { return std::to_string(side); });
  return "(" + join(sides) + (shape.size() == 1 ? ",)" : ")");
}

NpyArray parseNpy(std::string_view bytes, std::string_view source) {
  if (bytes.starts_with("PK")) {
    throw InputError("{}: this is an .npz archive; save one array with numpy.save", source);
  }
  if (!bytes.starts_with(magic)) throw InputError("{}: this is not a NumPy .npy file", source);
  const auto take = [&](size_t count) {
    if (bytes.size() < count) throw InputError("{}: the file is cut off in its header", source);
    return std::exchange(bytes, bytes.substr(count)).substr(0, count);
  };
  const int version = static_cast<unsigned char>(take(magic.size() + 2)[magic.size()]);
  if (version < 1 || version > 3) {
    throw InputError("{}: .npy version {} is not supported; 1 to 3 are", source, version);
  }
  const Header header = parseHeader(take(unsignedFrom(take(version == 1 ? 2 : 4), false)), source);

  auto needed = static_cast<double>(header.itemBytes);  // a double cannot overflow here
  for (const size_t side : header.shape)
    needed = std::min(needed * static_cast<double>(side), 1e30);
  if (const auto present = static_cast<double>(bytes.size()); present != needed) {
    throw InputError("{}: the file {}: the shape {} needs {:.0f} bytes of data, and it has {}",
                     source, present < needed ? "is cut off" : "goes on after its array",
                     shapeText(header.shape), needed, bytes.size());
  }

  NpyArray array{NpyArray::Kind::integer, header.shape, {}};
  if (header.type == 'f') array.kind = NpyArray::Kind::floating;
  if (header.type == 'b') array.kind = NpyArray::Kind::boolean;
  array.values.resize(bytes.size() / header.itemBytes);
  for (size_t i = 0; i < array.values.size(); ++i) {
    const size_t stored = header.fortranOrder ? fortranIndex(i, header.shape) : i;
    const std::string_view item = bytes.substr(stored * header.itemBytes, header.itemBytes);
    array.values[i] = decode(item, header);
    if (header.type != 'f' && item.size() == 8)
      array.wideIntegers.push_back(unsignedFrom(item, header.bigEndian));
  }
  return array;
}

Volume<double> readNpyVolume(const Path& path) {
  NpyArray array = parseNpy(readFile(path), path.string());
  if (array.kind != NpyArray::Kind::floating) {
    throw InputError("{}: found the data type {}; expected float16, float32 or float64",
                     path.string(), array.kind == NpyArray::Kind::boolean ? "bool" : "integer");
  }
  return toVolume(std::move(array), path);
}

Mask readNpyMask(const Path& path) {
  NpyArray array = parseNpy(readFile(path), path.string());
  const bool floating = array.kind == NpyArray::Kind::floating;
  const Volume<double> values = toVolume(std::move(array), path);
  return Mask::from(values.grid, [&](Cell cell) {
    // A run writes its `solid` field as floats. Other floats could be distances or fractions.
    if (floating && values[cell] != 0 && values[cell] != 1) {
      throw InputError("{}: found {} at [{}, {}, {}]; a mask holds bools, integers, or 0.0 and 1.0",
                       path.string(), values[cell], cell.z, cell.y, cell.x);
    }
    return values[cell] != 0;
  });
}

void writeNpy(const Path& path, const std::vector<size_t>& shape, std::span<const float> values) {
  writeArray(path, shape, NumberType::float32, std::as_bytes(values));
}

void writeNpy(const Path& path, const std::vector<size_t>& shape, std::span<const double> values) {
  writeArray(path, shape, NumberType::float64, std::as_bytes(values));
}

void writeNpy(const Path& path, const std::vector<size_t>& shape, const Numbers& values) {
  if (values.type() != NumberType::bfloat16)
    return writeArray(path, shape, values.type(), values.bytes());
  std::vector<float> floats(values.size());
  for (size_t i = 0; i < floats.size(); ++i) floats[i] = static_cast<float>(values.at(i));
  writeNpy(path, shape, floats);
}

std::string encodeNpy(const std::vector<size_t>& shape, std::span<const double> values) {
  return headerOf(shape, NumberType::float64).append(asChars(std::as_bytes(values)));
}

std::vector<size_t> npyShape(Grid grid) {
  return {static_cast<size_t>(grid.z), static_cast<size_t>(grid.y), static_cast<size_t>(grid.x)};
}

}  // namespace pyro
