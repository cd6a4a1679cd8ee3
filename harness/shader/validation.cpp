#include "shader/validation.hpp"

#include <spirv-tools/libspirv.hpp>

#include "base/error.hpp"
#include "shader/instructions.hpp"
#include "shader/newer_spirv.hpp"

namespace pyro::shader {
namespace {

// The first rule that the module breaks.
std::optional<std::string> faultIn(Words code, bool judgesLayout) {
  // The validator refuses a source language that is newer than itself, such as Slang.
  for (const std::span<uint32_t> source : instructionsOf(std::span(code), spv::OpSource)) {
    if (source.size() > 1) source[1] = spv::SourceLanguageUnknown;
  }
  std::string fault;
  spvtools::SpirvTools tools(code[1] == newestVersion ? SPV_ENV_VULKAN_1_3 : SPV_ENV_VULKAN_1_2);
  tools.SetMessageConsumer([&](spv_message_level_t level, const char* /*source*/,
                               const spv_position_t& /*position*/, const char* message) {
    if (level <= SPV_MSG_ERROR && fault.empty()) fault = message;
  });
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  options.SetSkipBlockLayout(!judgesLayout);
  if (tools.Validate(code.data(), code.size(), options)) return std::nullopt;
  // The validator stops at the first number that it does not know, so it cannot judge these.
  if (newer::isUsedIn(code) && fault.starts_with("Invalid ")) return std::nullopt;
  return fault.substr(0, fault.find('\n'));
}

}  // namespace

void validate(const std::string& fileName, Words code) {
  if (const auto fault = faultIn(std::move(code), true))
    throw InputError("{}: the SPIR-V is damaged or invalid: {}{}", fileName, *fault,
                     fault->starts_with("Invalid capability")
                         ? "; or that capability is newer than pyrobench"
                         : "");
}

void validateRewritten(Words code) {
  if (const auto fault = faultIn(std::move(code), false))
    throw InputError("the validator refuses the result: {}", *fault);
}

}  // namespace pyro::shader
