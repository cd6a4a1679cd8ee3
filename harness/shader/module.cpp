#include "shader/module.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "shader/instructions.hpp"

namespace pyro::shader {
namespace {

std::string chooseEntry(const Module& module) {
  constexpr size_t nameWord = 3;
  std::vector<std::string> names;
  for (const auto entry : instructionsOf(std::span(module.code), spv::OpEntryPoint)) {
    const std::string_view rest = asChars(std::as_bytes(entry.subspan(nameWord)));
    if (entry[1] == spv::ExecutionModelGLCompute)
      names.emplace_back(rest.substr(0, rest.find('\0')));
  }
  if (module.entry.empty() && names.size() == 1) return names.front();
  if (std::ranges::count(names, module.entry) == 0)
    throw InputError("{}: `entry` must name one of its compute entry points, which are: {}",
                     module.fileName, names.empty() ? "none" : join(names));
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

bool Module::mentions(const std::string& word) const {
  const std::string_view bytes = asChars(std::as_bytes(std::span(code)));
  const auto isLetterAt = [&](size_t at) {
    return at < bytes.size() &&
           (std::isalnum(static_cast<unsigned char>(bytes[at])) != 0 || bytes[at] == '_');
  };
  for (size_t at = bytes.find(word, 1); !word.empty() && at != std::string::npos;
       at = bytes.find(word, at + 1)) {
    if (!isLetterAt(at - 1) && !isLetterAt(at + word.size())) return true;
  }
  return false;
}

Words wordsIn(const std::string& fileName, std::string_view bytes) {
  Words code(bytes.size() / 4);
  std::ranges::copy(bytes.substr(0, code.size() * 4), reinterpret_cast<char*>(code.data()));
  if (code.empty() || code.front() != spv::MagicNumber)
    throw InputError("{}: this is not a SPIR-V file", fileName);
  constexpr uint32_t functionEnd = 1U << spv::WordCountShift | spv::OpFunctionEnd;
  if (bytes.size() % 4 != 0 || code.back() != functionEnd)
    throw InputError("{}: the SPIR-V is cut off or damaged", fileName);
  constexpr uint32_t newestVersion = 0x010500;
  if (code[1] > newestVersion)
    throw InputError("{}: this SPIR-V is newer than 1.5; compile it for Vulkan 1.2", fileName);
  return code;
}

Module parseModule(std::string fileName, std::string_view bytes, std::string entry) {
  Words code = wordsIn(fileName, bytes);
  Module module{std::move(fileName), std::move(code), std::move(entry)};
  module.entry = chooseEntry(module);
  module.interface = reflect(module, {});
  return module;
}

std::vector<int> capabilitiesOf(std::span<const uint32_t> code) {
  constexpr uint32_t capability = 2U << spv::WordCountShift | spv::OpCapability;
  std::vector<int> capabilities;
  for (size_t at = headerWords; at + 1 < code.size() && code[at] == capability; at += 2)
    capabilities.push_back(static_cast<int>(code[at + 1]));
  return capabilities;
}

}  // namespace pyro::shader
