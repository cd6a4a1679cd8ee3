#include "application/outputs.hpp"

#include <cmath>

#include "base/error.hpp"
#include "base/npy.hpp"
#include "base/text.hpp"
#include "record/folder.hpp"
#include "record/statistics.hpp"

namespace pyro::application {
namespace {

constexpr size_t mostBytes = size_t{1} << 30U;
constexpr size_t fingerprintEntries = 16384;
constexpr double tolerance = 1e-4;

std::filesystem::file_time_type lastWriteOf(const Path& file) {
  std::error_code missing;
  return std::filesystem::last_write_time(file, missing);
}

// As in a workload, a value counts as at least as large as the median of its array.
OutputFile ofFloats(OutputRecord record, const NpyArray& array) {
  std::vector<double> sizes(array.values.size());
  std::ranges::transform(array.values, sizes.begin(), [](double each) { return std::abs(each); });
  const double usual = median(std::move(sizes));
  record.shape = array.shape;
  OutputFile output{
      std::move(record), {array.values.size(), fingerprintEntries}, array.values, usual};
  for (const double value : array.values)
    output.fingerprint.add(value, tolerance * std::max(std::abs(value), usual), 0);
  return output;
}

OutputFile outputOf(const std::string& name, const Path& file) {
  const std::string bytes = readFile(file, mostBytes);
  if (bytes.empty()) throw DeviceError("the program left {} empty", name);
  OutputRecord record{.name = name, .shape = {bytes.size()}, .hash = hashText(bytes)};
  if (lowercase(file.extension().string()) == ".npy") {
    const NpyArray array = parseNpy(bytes, name);
    if (array.kind == NpyArray::Kind::floating && !array.values.empty() &&
        std::ranges::all_of(array.values, [](double each) { return std::isfinite(each); }))
      return ofFloats(std::move(record), array);
  }
  record.isExact = true;
  OutputFile output{std::move(record), {bytes.size(), fingerprintEntries}};
  for (const char byte : bytes) output.fingerprint.add(static_cast<uint8_t>(byte), 0, 0);
  return output;
}

}  // namespace

std::optional<std::string> OutputFile::changeTo(const OutputFile& other) const {
  if (record.hash == other.record.hash) return std::nullopt;
  if (record.shape != other.record.shape) return "it has another size";
  if (record.isExact || other.record.isExact)
    return fingerprint.changeTo(other.fingerprint, record).value_or("it has other bytes");
  for (size_t i = 0; i < floats.size(); ++i) {
    if (std::abs(other.floats[i] - floats[i]) >
        tolerance * std::max(std::abs(floats[i]), usualSize))
      return fmt::format("{} was {}, and is {}", nameElement(record.name, record.shape, i),
                         valueText(floats[i]), valueText(other.floats[i]));
  }
  return std::nullopt;
}

std::optional<std::string> OutputFile::changeFrom(const OutputRecord& recorded,
                                                  const Path& run) const {
  if (record.hash == recorded.hash) return std::nullopt;
  if (record.shape != recorded.shape) return "it has another size";
  const Path path = fingerprintPath(run, recorded);
  return Fingerprint::decode(readFile(path), path.string(), recorded.count())
      .changeTo(fingerprint, recorded);
}

OutputWatch::OutputWatch(const Invocation& invocation) : invocation_(invocation) {
  for (const auto& [name, path] : invocation.outputs)
    before_.push_back(lastWriteOf(invocation.folder / path));
}

std::vector<OutputFile> OutputWatch::read() const {
  std::vector<OutputFile> outputs;
  for (const auto& [name, path] : invocation_.outputs) {
    const Path file = invocation_.folder / path;
    if (lastWriteOf(file) == before_[outputs.size()])
      throw DeviceError("the program did not write {}", path);
    outputs.push_back(outputOf(name, file));
  }
  return outputs;
}

}  // namespace pyro::application
