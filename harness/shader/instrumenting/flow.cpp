#include "shader/instrumenting/flow.hpp"

namespace pyro::shader {
namespace {

using Graph = std::map<Id, std::vector<Id>>;

// Each node comes before all that it leads to, except along a cycle. A node's first successor comes
// last. It does not recurse, since an unrolled shader has chains of thousands of blocks.
std::vector<Id> inOrderFrom(Id start, Graph& graph) {
  std::vector<Id> order;
  std::set<Id> seen{start};
  for (std::vector<std::pair<Id, size_t>> path{{start, 0}}; !path.empty();) {
    auto& [node, next] = path.back();
    if (next == graph[node].size()) {
      order.push_back(node);
      path.pop_back();
    } else if (const Id successor = graph[node][next++]; seen.insert(successor).second) {
      path.emplace_back(successor, 0);
    }
  }
  std::ranges::reverse(order);
  return order;
}

}  // namespace

std::vector<Id> successorsIn(const Instruction& each, const Editor& editor) {
  const Words& words = each.operands;
  if (each.is(spv::OpBranch, spv::OpSelectionMerge)) return {words[0]};
  if (each.is(spv::OpLoopMerge)) return {words[0], words[1]};
  if (each.is(spv::OpBranchConditional)) return {words[2], words[1]};
  if (!each.is(spv::OpSwitch)) return {};
  const Words& type = editor.typeOf(words[0]).operands;
  const size_t wordsOfACase = !type.empty() && type[0] == 64 ? 3 : 2;
  std::vector<Id> targets;
  for (size_t i = 1; i < words.size(); i += wordsOfACase) targets.push_back(words[i]);
  return targets;
}

Flow::Flow(const Editor& editor, Id entryFunction) {
  Graph calls;
  Graph branches;
  std::map<Id, Id> firstBlocks;
  Id function = 0;
  Id block = 0;
  for (const Instruction& each : editor.body()) {
    if (each.is(spv::OpFunction)) function = each.id;
    if (each.is(spv::OpLabel)) firstBlocks.try_emplace(function, block = each.id);
    if (each.is(spv::OpFunctionCall)) calls[function].push_back(each.operands[0]);
    if (each.is(spv::OpLoopMerge)) continueTargets.insert(each.operands[1]);
    if (each.is(spv::OpSelectionMerge)) twins[each.operands[0]] = block;
    std::ranges::copy(successorsIn(each, editor), std::back_inserter(branches[block]));
  }
  std::vector<Id> labels;  // by rank
  for (const Id caller : inOrderFrom(entryFunction, calls)) {
    const uint32_t depth = depths[caller];
    for (const Id called : calls[caller]) depths[called] = std::max(depths[called], depth + 1);
    for (const Id label : inOrderFrom(firstBlocks[caller], branches)) {
      ranks.emplace(label, labels.size());
      labels.push_back(label);
    }
  }
  std::erase_if(twins, [&](const std::pair<const Id, Id>& each) {
    if (!ranks.contains(each.second) || continueTargets.contains(each.first)) return true;
    const uint32_t start = ranks.at(each.second);
    const uint32_t merge = ranks.at(each.first);
    const auto liesWithin = [&](Id label) {
      return ranks.at(label) > start && ranks.at(label) <= merge;
    };
    return merge < start || std::any_of(&labels[start], &labels[merge], [&](Id label) {
             return branches[label].empty() || !std::ranges::all_of(branches[label], liesWithin);
           });
  });
}

}  // namespace pyro::shader
