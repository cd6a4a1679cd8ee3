#include "custom/starter.hpp"

#include <glm/common.hpp>
#include <regex>

#include "base/error.hpp"
#include "base/text.hpp"
#include "custom/expression.hpp"
#include "shader/formats.hpp"
#include "shader/interface.hpp"
#include "shader/loading.hpp"
#include "shader/unity.hpp"

namespace pyro::custom {
namespace {

using shader::Kind;

// "#ifndef TILE", and on the next line "#define TILE 16".
void addDefaults(const std::string& text, Json& parameters) {
  static const std::regex guarded(
      R"(\s*#\s*ifndef\s+(\w+)\s*\n\s*#\s*define\s+\1\s+(-?(0|[1-9]\d*)(\.\d+)?)\s*(//.*)?)");
  constexpr size_t longest = 500;
  const std::vector<std::string> lines = split(text, '\n');
  for (size_t i = 1; i < lines.size(); ++i) {
    const std::string pair = lines[i - 1] + "\n" + lines[i];
    std::smatch match;
    if (pair.size() < longest && std::regex_match(pair, match, guarded))
      parameters.emplace(match[1].str(), parseJson(match[2].str(), "#define"));
  }
}

shader::Module compiled(const shader::UserKernel& kernel, shader::SourceFolder& folder,
                        Progress& progress) {
  try {
    return shader::parseModule(
        kernel.source, shader::loadUserKernels(folder, {kernel}, progress).begin()->second.bytes);
  } catch (const InputError& error) {
    const std::string_view message = error.what();
    if (message.find("undeclared identifier") == std::string::npos &&
        message.find("unknown variable") == std::string::npos)
      throw;
    throw InputError("{}\nif that is a define which it expects, give it as --set NAME=VALUE",
                     message);
  }
}

// What to set the width of the group to, if its author has left that to a constant.
std::optional<int> openWidthOf(const shader::Interface& interface) {
  for (const auto& [names, id, type, largestDefault] : interface.constants) {
    if (id != interface.groupIds[0]) continue;
    if (names.front() == "local_size_x") return 64;
    // A constant of the author's shares its id, and may have the width that is meant.
    if (interface.group.x == 1) return largestDefault > 1 ? largestDefault : 64;
  }
  return std::nullopt;
}

// The type of a buffer that holds these texels. A normalized format is stored as its levels.
std::string bufferTypeOf(const shader::Declaration& texels) {
  const NumberTraits& stored = traitsOf(
      texels.format.channels > 0 ? texels.format.type : texels.type.value_or(NumberType::float32));
  return fmt::format("{}{}",
                     stored.letter == 'f'   ? "float"
                     : stored.letter == 'u' ? "uint"
                                            : "int",
                     8 * stored.bytes);
}

class Starter {
 public:
  Starter(const shader::Sources& sources, Json& workload)
      : sources_(sources), workload_(workload) {}

  void addDispatch(const shader::Interface& interface, const shader::UserKernel& kernel) {
    const glm::ivec3 group = interface.group;
    // Vulkan guarantees 65,535 groups along an axis.
    mostThreads_ = std::min(openWidthOf(interface).value_or(group.x), 64) << 15;
    dimensions_ = group.z > 1 ? 3 : group.y > 1 ? 2 : 1;
    for (const shader::Declaration& declared : interface.declarations) {
      if (declared.kind == Kind::storageImage) dimensions_ = std::max(declared.dimensions, 1);
    }
    Json dispatch = JsonObject{{"source", kernel.source}};
    if (!kernel.entry.empty()) dispatch["entry"] = kernel.entry;
    dispatch["threads"] = shapeOf(dimensions_);
    dispatch["bind"] = Json::object();
    addValues(interface.pushed, dispatch);
    for (const shader::Declaration& declared : interface.declarations) {
      addValues(declared.uniforms, dispatch);
      if (declared.kind == Kind::sampler || declared.kind == Kind::uniformBuffer) continue;
      const std::string name =
          isIdentifier(declared.name()) ? declared.name() : "binding" + declared.slot.number();
      dispatch["bind"][declared.name()] = name;
      // A storage image says more of its format than a sampled one.
      Json& resource = workload_["resources"][name];
      if (resource.is_null() || declared.kind == Kind::storageImage)
        resource = resourceFor(declared);
    }
    if (const auto width = openWidthOf(interface)) dispatch["values"]["local_size_x"] = *width;
    workload_["dispatches"].push_back(dispatch);
  }

 private:
  // The parameter for the side of so many dimensions.
  std::string sideOf(int dimensions) {
    const auto index = static_cast<size_t>(dimensions - 1);
    std::string name = std::array{"ELEMENTS", "PIXELS", "CELLS"}[index];
    // It becomes a #define, which must not meet a name of the shader's.
    while (sources_.mentions(name)) name += "_";
    Json& side = workload_["parameters"][name];
    if (side.is_null() || side == usualSides[index])
      side = std::min(usualSides[index], mostThreads_);
    return name;
  }

  Json shapeOf(int dimensions) {
    return JsonArray(static_cast<size_t>(dimensions), sideOf(dimensions));
  }

  Json resourceFor(const shader::Declaration& declared) {
    Json resource;
    if (declared.isBuffer()) {
      const NumberType type = declared.type.value_or(NumberType::uint32);
      const uint64_t bytes = traitsOf(type).bytes;
      Json shape = declared.elementBytes == 0 ? Json(JsonArray{declared.fixedBytes / bytes})
                                              : shapeOf(dimensions_);
      // Members before the array need room too.
      const uint64_t inner = declared.elementBytes == 0 ? 1
                                                        : declared.elementBytes / bytes +
                                                              (declared.fixedBytes > 0 ? 1 : 0);
      if (inner > 1) shape.push_back(inner);
      resource = JsonObject{{"buffer", nameOf(type)}, {"shape", shape}};
    } else if (declared.isTexelBuffer()) {
      resource = JsonObject{{"buffer", bufferTypeOf(declared)}, {"shape", shapeOf(dimensions_)}};
      if (declared.format.channels > 1) resource["shape"].push_back(declared.format.channels);
    } else {
      const shader::Format format =
          declared.format.channels > 0
              ? declared.format
              : shader::Format{4, declared.type.value_or(NumberType::float32)};
      resource = JsonObject{{"image", shader::namesOf(format).glsl},
                            {"shape", shapeOf(std::max(declared.dimensions, 2))}};
    }
    // Numbers of mixed types are safest as zeros.
    const bool isRandom = declared.reads && declared.type;
    resource[isRandom ? "random" : "fill"] = isRandom ? workload_["resources"].size() : 0;
    return resource;
  }

  // Sizes are guessed from their names. All else is 1.
  void addValues(const std::vector<shader::Uniform>& uniforms, Json& dispatch) {
    const std::vector<std::string> sizeWords{"size",   "count", "num", "len", "width",
                                             "height", "depth", "dim", "res"};
    for (const shader::Uniform& uniform : uniforms) {
      if (!uniform.isUsed || uniform.numbers.empty()) continue;
      const std::string name = lowercase(uniform.name);
      const bool isSize =
          (name.size() == 1 && traitsOf(uniform.numbers.front().type).isInteger()) ||
          std::ranges::any_of(sizeWords, [&](const std::string& word) {
            return name.find(word) != std::string::npos;
          });
      const Json value = isSize ? Json(sideOf(dimensions_)) : Json(1);
      dispatch["values"][uniform.name] =
          uniform.numbers.size() == 1 ? value : Json(JsonArray(uniform.numbers.size(), value));
    }
  }

  static constexpr std::array usualSides{1 << 20, 1024, 96};

  const shader::Sources& sources_;
  Json& workload_;
  // Of the dispatch's threads.
  int dimensions_ = 1;
  int mostThreads_ = 0;
};

}  // namespace

Json starterScenario(const Path& source, Json parameters, Progress& progress) {
  if (!shader::isShaderSource(source))
    throw InputError(
        "--from {}: expected GLSL (.comp, .glsl), HLSL (.hlsl, .compute) or SPIR-V (.spv)",
        source.string());
  shader::SourceFolder folder("");
  const shader::Sources sources = lowercase(source.extension().string()) == ".spv"
                                      ? shader::Sources()
                                      : shader::gatherUserSources(folder, source);
  std::vector<std::string> entries;
  for (const auto& [name, file] : sources.files) {
    if (!file.isBuiltIn) addDefaults(file.text, parameters);
    for (const auto& kernel : shader::unityKernelsIn(name == sources.main ? file.text : ""))
      entries.push_back(kernel.first);
  }
  if (entries.empty()) entries.emplace_back();

  const Parameters given(Node(parameters, "--set"));
  Json workload = JsonObject{
      {"parameters", parameters}, {"resources", Json::object()}, {"dispatches", Json::array()}};
  Starter starter(sources, workload);
  for (const std::string& entry : entries) {
    const shader::UserKernel kernel{"starter", source, entry, "only", given.defines()};
    starter.addDispatch(compiled(kernel, folder, progress).interface, kernel);
  }
  return JsonObject{
      {"name", source.stem().string()}, {"workload", workload}, {"matrix", Json::object()}};
}

}  // namespace pyro::custom
