#include "compiler/names.hpp"

#include <algorithm>
#include <regex>

#include "compiler/tokens.hpp"

namespace compiler {
namespace {

using enum spv::Op;

void addMembers(Spirv& module, const Instruction& type, const std::string& verb, Keys& keys) {
  for (uint32_t i = 0; type.is(OpTypeStruct) && i < type.operands.size(); ++i) {
    keys.insert(verb + module.nameOf({type.id, i}));
    addMembers(module, module[type.operands[i]], verb, keys);
  }
}

void addVariable(Spirv& module, const Instruction& variable, Keys& keys) {
  const Instruction& type = module.contentsOf(variable);
  const bool isUniform = variable.has(0, spv::StorageClassUniform) &&
                         module.decoration({type.id}, spv::DecorationBlock);
  if (isUniform || variable.has(0, spv::StorageClassPushConstant)) {
    keys.insert("takes " + module.nameOf({variable.id}));
    addMembers(module, type, "takes ", keys);
  }
  const auto binding = module.decoration({variable.id}, spv::DecorationBinding);
  const auto set = module.decoration({variable.id}, spv::DecorationDescriptorSet);
  if (!binding || !set) return;
  for (const std::string& name : {module.nameOf({variable.id}), module.nameOf({type.id}),
                                  std::to_string(16 * *set + *binding),
                                  std::to_string(*set) + ":" + std::to_string(*binding)})
    keys.insert("binds " + name);
  if (!isUniform) addMembers(module, type, "binds ", keys);
}

// All the names, and the ids of specialization constants.
std::set<std::string> wordsAmong(const Tokens& tokens) {
  std::set<std::string> words = tokens.names();
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] == "constant_id" && tokens[at + 2].isNumber()) words.insert(tokens[at + 2].text);
  }
  return words;
}

}  // namespace

Keys keysDeclaredIn(Spirv& module) {
  Keys keys;
  for (const Instruction& each : module.head()) {
    if (each.is(OpVariable)) addVariable(module, each, keys);
    if (!each.is(OpName, OpDecorate)) continue;
    if (const auto id = module.decoration({each.operands[0]}, spv::DecorationSpecId))
      keys.insert("takes " + (each.is(OpName) ? each.textAt(1) : std::to_string(*id)));
  }
  return keys;
}

Keys keysOfOtherVariants(const Request& request, const std::string& active) {
  static const std::regex definition(R"(#[ \t]{0,99}define[ \t]{1,99}(\w{1,999}))");
  std::set<std::string> taken = wordsAmong(Tokens(active, request.main));
  std::set<std::string> all;
  for (const auto& [name, value] : request.defines) taken.insert(name.substr(0, name.find('(')));
  for (const auto& [name, file] : request.files) {
    all.merge(wordsAmong(Tokens(file.text, name)));
    for (std::sregex_iterator each(file.text.begin(), file.text.end(), definition), end;
         each != end; ++each)
      taken.insert(each->str(1));
  }
  Keys keys;
  for (const std::string& word : all) {
    if (!taken.contains(word)) keys.insert({"binds " + word, "takes " + word});
  }
  return keys;
}

void noteKeys(Spirv& module, const Keys& keys) {
  // The notes belong after the names, and before all that decorates or declares.
  const auto place = std::ranges::find_if(module, [](const Instruction& each) {
    return each.is(OpDecorate, OpMemberDecorate, OpLine) ||
           (each.id != 0 && !each.is(OpString, OpExtInstImport));
  });
  for (const std::string& key : keys) {
    if (!key.ends_with(' ')) module.insert(place, {OpModuleProcessed, 0, 0, wordsOfText(key)});
  }
}

void restoreConstantNames(Spirv& module, Spirv& unoptimized) {
  std::map<uint32_t, Id> kept;
  for (const Instruction& each : module) {
    if (each.is(OpDecorate) && each.has(1, spv::DecorationSpecId))
      kept.emplace(each.operands[2], each.operands[0]);
  }
  for (Instruction name : unoptimized) {
    const auto id = name.is(OpName)
                        ? unoptimized.decoration({name.operands[0]}, spv::DecorationSpecId)
                        : std::nullopt;
    if (!id || !kept.contains(*id) || module.decoration({name.operands[0]}, spv::DecorationSpecId))
      continue;
    name.operands[0] = kept.at(*id);
    module.insert(module.find(OpName), name);
  }
}

void separateBindings(Spirv& module, bool isHlsl) {
  uint32_t highest = 0;
  for (const Instruction& each : module) {
    if (each.is(OpDecorate) && each.has(1, spv::DecorationBinding))
      highest = std::max(highest, each.operands[2]);
  }
  // GLSL may declare several views of one resource, which stay together.
  using Kind = std::pair<uint32_t, uint32_t>;
  std::map<std::pair<uint32_t, uint32_t>, std::map<Kind, uint32_t>> bindings;
  for (const Instruction& each : module.head()) {
    if (!each.is(OpVariable)) continue;
    const auto binding = module.decoration({each.id}, spv::DecorationBinding);
    const auto set = module.decoration({each.id}, spv::DecorationDescriptorSet);
    if (!binding || !set) continue;
    const Kind kind(isHlsl ? each.id : each.operands[0],
                    static_cast<uint32_t>(module.contentsOf(each).opcode));
    auto& kinds = bindings[{*set, *binding}];
    if (!kinds.contains(kind)) kinds.emplace(kind, kinds.empty() ? *binding : ++highest);
    module.redecorate({each.id}, spv::DecorationBinding, kinds[kind]);
  }
}

}  // namespace compiler
