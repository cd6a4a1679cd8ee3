#include "shader/module.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "shader/instructions.hpp"

namespace pyro::shader {
namespace {

bool hasNote(const Words& code, const std::string& note) {
  return std::ranges::any_of(instructionsOf(std::span(code), spv::OpModuleProcessed),
                             [&](const auto& each) { return textIn(each.subspan(1)) == note; });
}

std::string chooseEntry(const Module& module) {
  const std::vector<std::string> names = entryPointsOf(module.code);
  if (names.empty())
    throw InputError("{} has no compute shader; draws and ray tracing are not supported",
                     module.fileName);
  if (module.entry.empty() && names.size() == 1) return names.front();
  if (std::ranges::count(names, module.entry) == 0)
    throw InputError("{}: `entry` must name one of its compute entry points, which are: {}",
                     module.fileName, join(names));
  return module.entry;
}

}  // namespace

void Constants::setBits(uint32_t id, uint64_t bits) {
  // A frame sets these for each of its dispatches, and growing the list in steps would show in its
  // time.
  constexpr size_t usualCount = 24;
  values_.reserve(usualCount);
  const auto found = std::ranges::find(values_, id, &Constant::id);
  (found == values_.end() ? values_.emplace_back() : *found) = {id, bits};
}

std::optional<uint64_t> Constants::find(uint32_t id) const {
  const auto found = std::ranges::find(values_, id, &Constant::id);
  return found == values_.end() ? std::nullopt : std::optional(found->bits);
}

bool Module::mayBind(const std::string& key) const {
  return std::ranges::count(interface.idleBindings, key) > 0 || hasNote(code, "binds " + key);
}

bool Module::mayTake(const std::string& key) const {
  return std::ranges::count(interface.idleValues, key) > 0 || hasNote(code, "takes " + key);
}

std::vector<std::string> entryPointsOf(const Words& code) {
  constexpr size_t nameWord = 3;
  std::vector<std::string> names;
  for (const auto entry : instructionsOf(std::span(code), spv::OpEntryPoint)) {
    if (entry.size() > nameWord && entry[1] == spv::ExecutionModelGLCompute)
      names.emplace_back(textIn(entry.subspan(nameWord)));
  }
  return names;
}

Words wordsIn(const std::string& fileName, std::string_view bytes) {
  Words code(bytes.size() / 4);
  std::ranges::copy(bytes.substr(0, code.size() * 4), reinterpret_cast<char*>(code.data()));
  if (code.empty() || code.front() != spv::MagicNumber)
    throw InputError("{}: this is not a SPIR-V file", fileName);
  constexpr uint32_t functionEnd = 1U << spv::WordCountShift | spv::OpFunctionEnd;
  if (bytes.size() % 4 != 0 || code.back() != functionEnd)
    throw InputError("{}: the SPIR-V is cut off or damaged", fileName);
  if (code.size() < headerWords || code[1] > newestVersion)
    throw InputError("{}: this SPIR-V is newer than 1.6; compile it for Vulkan 1.3 or 1.4",
                     fileName);
  return code;
}

Module parseModule(std::string fileName, std::string_view bytes, std::string entry) {
  Words code = wordsIn(fileName, bytes);
  Module module{std::move(fileName), std::move(code), std::move(entry)};
  module.entry = chooseEntry(module);
  if (std::ranges::count(needsOf(module.code), std::to_string(spv::CapabilityRayQueryKHR)) > 0)
    throw InputError("{} uses ray queries, which are not supported", module.fileName);
  module.interface = reflect(module, {});
  return module;
}

std::vector<std::string> needsOf(std::span<const uint32_t> code) {
  std::vector<std::string> needs;
  if (code[1] == newestVersion) needs.emplace_back(newestSpirv);
  for (size_t at = headerWords, length = 0; at < code.size(); at += length) {
    length = code[at] >> spv::WordCountShift;
    const uint32_t opcode = code[at] & spv::OpCodeMask;
    if (length < 2 || at + length > code.size() ||
        (opcode != spv::OpCapability && opcode != spv::OpExtension))
      break;
    needs.emplace_back(opcode == spv::OpCapability ? std::to_string(code[at + 1])
                                                   : textIn(code.subspan(at + 1, length - 1)));
  }
  return needs;
}

}  // namespace pyro::shader
