#include "record/outputs.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/text.hpp"

namespace pyro {
namespace {

bool areAlike(const std::vector<double>& first, const std::vector<double>& second) {
  double distance = 0;
  double size = 0;
  for (size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    distance = std::hypot(distance, first[i] - second[i]);
    size = std::hypot(size, first[i]);
  }
  return distance < 0.05 * size;
}

// The variants that hold one output to one reference, by the result that they get.
class Poll {
 public:
  void add(const std::string& variant, const OutputRecord& output) {
    if (variant == output.reference) return;
    ++voters_;
    if (output.matches) return supporters_.push_back(variant);
    const auto group = std::ranges::find_if(
        dissenters_, [&](const Group& each) { return areAlike(each.deviation, output.deviation); });
    (group == dissenters_.end() ? dissenters_.emplace_back(Group{output.deviation}) : *group)
        .variants.push_back(variant);
  }

  bool isEmpty() const { return voters_ == 0; }
  const std::vector<std::string>& supporters() const { return supporters_; }

  // The most that agree on another result, if they outnumber the reference and its supporters.
  std::vector<std::string> majorityAgainst() const {
    std::vector<std::string> most;
    for (const Group& group : dissenters_) {
      if (group.variants.size() > std::max(most.size(), supporters_.size() + 1))
        most = group.variants;
    }
    return most;
  }

 private:
  struct Group {
    std::vector<double> deviation;
    std::vector<std::string> variants{};
  };

  size_t voters_ = 0;
  std::vector<std::string> supporters_;
  std::vector<Group> dissenters_;
};

}  // namespace

const Codec<OutputRecord>& outputRecordCodec() {
  using namespace codec;
  static const Codec<size_t> side{[](const Node& node, size_t& value) {
                                    value = static_cast<size_t>(number(1, 1e15).decode(node));
                                  },
                                  [](const size_t& value) { return Json(value); }};
  static const Codec<OutputRecord> output = record<OutputRecord>({
      required(key("name", &OutputRecord::name, text())),
      key("shape", &OutputRecord::shape, list(side)),
      key("reference", &OutputRecord::reference, text()),
      key("matches", &OutputRecord::matches, flag()),
      key("deviation", &OutputRecord::deviation, list(number())),
      key("hash", &OutputRecord::hash, text()),
      key("fingerprint", &OutputRecord::fingerprint, text()),
      key("exact", &OutputRecord::isExact, flag()),
      key("sorted", &OutputRecord::isSorted, flag()),
  });
  return output;
}

std::string nameElement(const std::string& array, const std::vector<size_t>& shape, size_t index) {
  std::vector<size_t> place(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis])
    place[axis] = index % shape[axis];
  return fmt::format("{}[{}]", array, fmt::join(place, ", "));
}

std::string valueText(double value) {
  return fmt::format("{:.{}g}", value, value == std::round(value) ? 10 : 8);
}

std::map<std::string, std::string> doubtsOnReferences(
    const codec::Named<std::vector<OutputRecord>>& outputsByVariant, const WorkloadInfo& workload) {
  const std::string otherCure =
      workload.otherReference.empty() ? "" : ", or give " + workload.otherReference;
  std::map<std::pair<std::string, std::string>, Poll> polls;
  for (const auto& [variant, outputs] : outputsByVariant) {
    for (const OutputRecord& output : outputs) {
      if (!output.reference.empty()) polls[{output.reference, output.name}].add(variant, output);
    }
  }
  std::map<std::string, std::string> doubts;
  for (const auto& [variant, outputs] : outputsByVariant) {
    const auto isAlone = [&](const OutputRecord& output) {
      return !output.reference.empty() && polls.at({output.reference, output.name}).isEmpty();
    };
    if (!outputs.empty() && std::ranges::all_of(outputs, isAlone))
      doubts[variant] =
          "no other variant solved the same problem, so it was only held to itself; add one" +
          otherCure;
  }
  for (const auto& [question, poll] : polls) {
    const auto& [reference, output] = question;
    std::vector<std::string> involved = poll.majorityAgainst();
    if (involved.empty()) continue;
    const std::string dispute = fmt::format(
        "{} agree with one another on {}, and disagree with {}, which may be the wrong one; put a "
        "right variant first{}",
        someOf(involved), output, reference, otherCure);
    involved.push_back(reference);
    involved.insert(involved.end(), poll.supporters().begin(), poll.supporters().end());
    for (const std::string& variant : involved) doubts[variant] = dispute;
  }
  return doubts;
}

}  // namespace pyro
