#include "shader/validation.hpp"

#include <spirv-tools/libspirv.hpp>

#include "base/error.hpp"
#include "shader/instructions.hpp"

namespace pyro::shader {

void validate(const std::string& fileName, Words code) {
  // The validator refuses a source language that is newer than itself, such as Slang.
  for (const std::span<uint32_t> source : instructionsOf(std::span(code), spv::OpSource)) {
    if (source.size() > 1) source[1] = spv::SourceLanguageUnknown;
  }
  std::string fault;
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_2);
  tools.SetMessageConsumer([&](spv_message_level_t level, const char* /*source*/,
                               const spv_position_t& /*position*/, const char* message) {
    if (level <= SPV_MSG_ERROR && fault.empty()) fault = message;
  });
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  if (!tools.Validate(code.data(), code.size(), options))
    throw InputError("{}: the SPIR-V is damaged or invalid: {}", fileName,
                     fault.substr(0, fault.find('\n')));
}

}  // namespace pyro::shader
