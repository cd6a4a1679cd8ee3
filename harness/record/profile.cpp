#include "record/profile.hpp"

#include <cmath>
#include <map>
#include <set>

#include "base/error.hpp"
#include "scenario/codecs.hpp"

namespace pyro {
namespace {

using namespace codec;

Profile readProfile(const Path& file) {
  const std::string source = file.string();
  const Json document = parseEditedJson(readFile(file, size_t{16} << 20U), source);
  return profileCodec().decode(Node(document, source));
}

// Profiles, told from other JSON files by their names or their keys.
std::set<Path> profilesIn(const Path& folder, int depth) {
  std::set<Path> found;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    const Path& path = entry.path();
    if (isFolder(path)) {
      if (depth > 1) found.merge(profilesIn(path, depth - 1));
    } else if (path.filename() == "profile.json" ||
               (path.extension() == ".json" && path.filename() != "run.json" &&
                readFile(path).find("\"kernels\"") != std::string::npos)) {
      found.insert(path);
    }
  }
  return found;
}

}  // namespace

std::vector<KernelChoice> Profile::choicesFor(Precision precision, Grid grid) const {
  const auto distance = [&](const KernelChoice& choice) {
    const double ratio =
        static_cast<double>(cellCount(choice.grid)) / static_cast<double>(cellCount(grid));
    return choice.grid == grid ? -1 : std::abs(std::log(ratio));
  };
  std::map<std::string, KernelChoice> nearest;
  for (const KernelChoice& choice : kernels) {
    if (choice.precision != precision) continue;
    KernelChoice& kept = nearest.try_emplace(choice.kernel, choice).first->second;
    if (distance(choice) < distance(kept)) kept = choice;
  }
  std::vector<KernelChoice> choices;
  choices.reserve(nearest.size());
  for (const auto& entry : nearest) choices.push_back(entry.second);
  return choices;
}

std::vector<KernelChoice> preferring(std::vector<KernelChoice> first,
                                     const std::vector<KernelChoice>& second) {
  for (const KernelChoice& choice : second) {
    const auto isSame = [&](const KernelChoice& other) {
      return other.kernel == choice.kernel && other.precision == choice.precision &&
             other.grid == choice.grid;
    };
    if (std::ranges::none_of(first, isSame)) first.push_back(choice);
  }
  return first;
}

const Codec<KernelChoice>& kernelChoiceCodec() {
  static const Codec<glm::ivec3> shape = vectorOf<glm::ivec3>(integer(1, 1024));
  static const Codec<KernelChoice> choiceCodec = object<KernelChoice>({
      required(key("kernel", &KernelChoice::kernel, text())),
      required(key("precision", &KernelChoice::precision, choice<Precision>())),
      required(key("grid", &KernelChoice::grid, gridCodec())),
      required(key("group", &KernelChoice::group, shape)),
      key("cells", &KernelChoice::cells, shape),
      key("path", &KernelChoice::path, integer(0, 100)),
  });
  return choiceCodec;
}

const Codec<Profile>& profileCodec() {
  static const Codec<Profile> profile = record<Profile>({
      formatKey<Profile>(1),
      required(key("device", &Profile::device, text())),
      key("vendor_id", &Profile::vendorId, optional(integer())),
      key("device_id", &Profile::deviceId, optional(integer())),
      required(key("driver", &Profile::driver, text())),
      required(key("shader_hash", &Profile::shaderHash, text())),
      required(key("kernels", &Profile::kernels, list(kernelChoiceCodec()))),
  });
  return profile;
}

std::optional<Profile> loadProfile(const Path& path, const GpuModel& device) {
  if (!isFolder(path)) return readProfile(path);
  for (const Path& file : profilesIn(path, 2)) {
    if (Profile profile = readProfile(file); profile.model().isSameAs(device)) return profile;
  }
  return std::nullopt;
}

}  // namespace pyro
