#include "compiler/optimizer.hpp"

#include <spirv-tools/optimizer.hpp>

#include "compiler/call_lines.hpp"

namespace compiler {
namespace {

spv_target_env targetOf(const Request& request) {
  return request.isHlsl ? SPV_ENV_VULKAN_1_1 : SPV_ENV_VULKAN_1_2;
}

void requireValid(const Words& words, const Request& request, bool isLegalized) {
  std::string fault;
  size_t number = 0;  // of the instruction, from 1
  spvtools::SpirvTools tools(targetOf(request));
  tools.SetMessageConsumer([&](spv_message_level_t level, const char* /*source*/,
                               const spv_position_t& position, const char* message) {
    if (level > SPV_MSG_ERROR || !fault.empty()) return;
    fault = message;
    number = position.index;
  });
  spvtools::ValidatorOptions options;
  options.SetSkipBlockLayout(true);
  options.SetRelaxLogicalPointer(!isLegalized);
  options.SetBeforeHlslLegalization(!isLegalized);
  if (tools.Validate(words.data(), words.size(), options)) return;
  Spirv module(words);
  auto place = module.begin();
  while (number-- > 1 && std::next(place) != module.end()) ++place;
  throw Refusal(module.placeOf(place),
                "glslang makes invalid code of this; write it in another way, or give another "
                "`compiler`. The validator says: " +
                    fault.substr(0, fault.find('\n')));
}

void runPasses(Words& words, const Request& request,
               const std::function<void(spvtools::Optimizer&)>& choose) {
  spvtools::Optimizer optimizer(targetOf(request));
  std::string fault;
  optimizer.SetMessageConsumer([&](spv_message_level_t level, const char* /*source*/,
                                   const spv_position_t& /*position*/, const char* message) {
    if (level <= SPV_MSG_ERROR && fault.empty()) fault = message;
  });
  choose(optimizer);
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  if (!optimizer.Run(words.data(), words.size(), &words, options))
    throw Refusal("", "the optimizer failed, so give another `compiler`: " + fault);
}

void inlineAtCallersLines(Words& words, const Request& request) {
  Spirv before(words);
  const HelperLines helpers = helperLinesIn(before, request.main);
  runPasses(words, request, [](spvtools::Optimizer& optimizer) {
    optimizer.RegisterPassesFromFlags(
        {"--eliminate-dead-branches", "--merge-return", "--inline-entry-points-exhaustive"});
  });
  Spirv inlined(words);
  moveToCallers(inlined, helpers);
  words = inlined.words();
}

}  // namespace

Words optimize(Words words, const Request& request) {
  requireValid(words, request, false);
  if (request.keepsLines && !request.bindsByName) inlineAtCallersLines(words, request);
  runPasses(words, request, [&](spvtools::Optimizer& optimizer) {
    if (request.isHlsl) optimizer.RegisterLegalizationPasses();
    if (!request.keepsLines) optimizer.RegisterPass(spvtools::CreateStripDebugInfoPass());
    optimizer.RegisterPerformancePasses();
  });
  if (request.isHlsl) requireValid(words, request, true);
  // With glslc's mark in its header, a kernel whose edit changes nothing has the built-in bytes.
  constexpr uint32_t glslc = 13;
  words[2] = glslc << 16U | (words[2] & 0xFFFFU);
  return words;
}

}  // namespace compiler
