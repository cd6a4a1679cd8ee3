#include "shader/instrumenting/places.hpp"

#include <fmt/format.h>
#include <spirv-tools/libspirv.hpp>

#include <utility>

#include "base/text.hpp"
#include "shader/decompile.hpp"

namespace pyro::shader {
namespace {

// Newer compilers state lines with these instructions of NonSemantic.Shader.DebugInfo.100.
constexpr uint32_t debugSource = 35;
constexpr uint32_t debugLine = 103;

bool isDebugInfo(const Editor& editor, const Instruction& each, uint32_t number) {
  return each.is(spv::OpExtInst) && each.operands[1] == number &&
         editor[each.operands[0]].textAt(0) == "NonSemantic.Shader.DebugInfo.100";
}

std::optional<Place> placeStatedBy(const Instruction& each, const Editor& editor) {
  const Words& words = each.operands;
  if (each.is(spv::OpLine)) return Place{validUtf8(editor[words[0]].textAt(0)), words[1]};
  if (!isDebugInfo(editor, each, debugLine) || words.size() < 4 ||
      editor[words[2]].operands.size() < 3)
    return std::nullopt;
  return Place{validUtf8(editor[editor[words[2]].operands[2]].textAt(0)),
               editor.valueOf(words[3]).value_or(0)};
}

bool statesLines(const Editor& editor) {
  return std::ranges::any_of(editor.body(), [&](const Instruction& each) {
    return placeStatedBy(each, editor).has_value();
  });
}

std::string disassemblyName(const Module& module) {
  return module.fileName + "asm";
}

// It has one line for each instruction.
std::string disassemblyOf(const Module& module) {
  const auto instructions = instructionsOf(std::span(module.code));
  std::string text;
  const spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
  if (tools.Disassemble(module.code, &text) &&
      std::ranges::count(text, '\n') == std::ssize(instructions))
    return text;
  // The disassembler does not know the newest instructions.
  text.clear();
  for (const auto words : instructions)
    text += fmt::format("Op{} {}\n", words[0] & spv::OpCodeMask, fmt::join(words.subspan(1), " "));
  return text;
}

}  // namespace

std::vector<Place> placesIn(const Editor& editor, const Module& module) {
  const std::vector<Instruction>& body = editor.body();
  std::vector<Place> places(body.size());
  if (!statesLines(editor)) {
    auto line = static_cast<uint32_t>(std::ranges::distance(editor.head()));
    for (Place& place : places) place = {disassemblyName(module), ++line};
    return places;
  }
  // What the optimizer has added states no line. It is counted with the next line of its block, if
  // it comes first there, and otherwise with the line before it.
  Place current;
  size_t unplaced = 0;
  bool blockHasLine = false;
  for (size_t i = 0; i < body.size(); ++i) {
    if (body[i].is(spv::OpLabel)) blockHasLine = false;
    if (body[i].is(spv::OpLabel) && current.line != 0) unplaced = i;
    if (const auto stated = placeStatedBy(body[i], editor); stated && stated->line != 0) {
      current = *stated;
      if (!std::exchange(blockHasLine, true))
        std::ranges::fill(std::span(places).subspan(unplaced, i - unplaced), current);
    }
    places[i] = current;
  }
  return places;
}

std::map<std::string, std::string> listingsOf(const Module& module) {
  const Editor editor(module.code);
  std::map<std::string, std::string> texts;
  if (!statesLines(editor)) {
    texts[disassemblyName(module)] = disassemblyOf(module);
    if (const auto source = decompile(module)) texts[module.fileName + ".comp"] = *source;
    return texts;
  }
  std::string* latest = nullptr;
  for (const Instruction& each : editor.head()) {
    const Words& words = each.operands;
    if (each.is(spv::OpSource) && words.size() > 3)
      latest = &(texts[validUtf8(editor[words[2]].textAt(0))] = each.textAt(3));
    if (each.is(spv::OpSourceContinued) && latest) *latest += each.textAt(0);
    if (isDebugInfo(editor, each, debugSource) && words.size() > 3)
      texts[validUtf8(editor[words[2]].textAt(0))] = editor[words[3]].textAt(0);
  }
  // For SPIR-V 1.0, glslang puts its notes before the text.
  constexpr std::string_view restart = "\n#line 1\n";
  for (auto& [file, text] : texts) {
    if (text.starts_with("// OpModuleProcessed") && text.find(restart) != std::string::npos)
      text.erase(0, text.find(restart) + restart.size());
  }
  return texts;
}

}  // namespace pyro::shader
