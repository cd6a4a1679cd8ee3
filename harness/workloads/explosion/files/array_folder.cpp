#include "explosion/files/array_folder.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/volume_names.hpp"
#include "explosion/world/fields.hpp"

namespace pyro::explosion {

ArrayFolder::ArrayFolder(const Path& folder) {
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const Path& file = entry.path();
    // macOS leaves a hidden twin beside each file that it copies.
    if (lowercase(file.extension().string()) != ".npy" || file.filename().string().starts_with('.'))
      continue;
    const auto [known, added] = files_.emplace(lowercase(file.stem().string()), file);
    if (!added)
      throw InputError("{}: it has both {} and {}; keep one of them", folder.string(),
                       known->second.filename().string(), file.filename().string());
  }
  // Beside u and w, v is one component and not the whole velocity.
  if (files_.contains("u") && files_.contains("v") && files_.contains("w")) {
    for (int axis = 0; axis < 3; ++axis)
      files_.insert_or_assign(namesOfVelocityAlong(axis).front(),
                              files_.extract(std::string(1, "uvw"[axis])).mapped());
  }
  if (error) throw InputError("cannot read {}: {}", folder.string(), error.message());
}

std::optional<Path> ArrayFolder::firstOf(const std::vector<std::string>& names) const {
  for (const std::string& name : names) {
    if (files_.contains(name)) return files_.at(name);
  }
  return std::nullopt;
}

std::optional<Path> ArrayFolder::fileOf(std::string_view field) const {
  return firstOf(namesOfVolume(std::string(field)));
}

std::optional<Path> ArrayFolder::fileOfVelocityAlong(int axis) const {
  return firstOf(namesOfVelocityAlong(axis));
}

std::vector<Path> ArrayFolder::usedFiles() const {
  std::vector<Path> used;
  for (const char* field : {"velocity", "scalars"}) {
    for (const Field::Part& part : fieldNamed(field).parts) {
      if (const auto file = fileOf(part.file)) used.push_back(*file);
    }
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (const auto file = fileOfVelocityAlong(axis)) used.push_back(*file);
  }
  return used;
}

std::vector<std::string> ArrayFolder::unusedNames() const {
  std::map<std::string, Path> unused = files_;
  const std::vector<Path> used = usedFiles();
  std::erase_if(unused,
                [&](const auto& each) { return std::ranges::count(used, each.second) > 0; });
  for (const Field& field : allFields()) {
    for (const Field::Part& part : field.parts) unused.erase(std::string(part.file));
  }
  std::vector<std::string> names;
  names.reserve(unused.size());
  for (const auto& [name, file] : unused) names.push_back(validUtf8(file.filename().string()));
  return names;
}

}  // namespace pyro::explosion
