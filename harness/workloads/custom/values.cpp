#include "custom/values.hpp"

#include <cstring>

#include "base/error.hpp"
#include "base/text.hpp"

namespace pyro::custom {
namespace {

using shader::Uniform;

// The keys of `values` that set a constant.
std::vector<std::string> keysOf(const shader::SpecializationConstant& constant) {
  std::vector<std::string> keys = constant.names;
  keys.push_back(std::to_string(constant.id));
  return keys;
}

uint64_t bitsOf(const Value& value, NumberType type, const Step& step, const std::string& key) {
  if (value.wideInteger &&
      (type == NumberType::uint64
           ? value.number > 0
           : type == NumberType::int64 && (value.number < 0 || *value.wideInteger <= INT64_MAX)))
    return *value.wideInteger;
  if (value.address || !holds(type, value.number))
    throw InputError("{}.values.{}: it comes to {}, but {} declares it as {}", step.place, key,
                     value.address ? "an address" : oneLine(value.number), step.kernel.source,
                     nameOf(type));
  Numbers number(type, 1);
  number.write(0, {&value.number, 1});
  uint64_t bits = 0;
  std::memcpy(&bits, number.bytes().data(), number.bytes().size());
  return bits;
}

[[noreturn]] void refuseCount(const Step& step, const std::string& key, size_t given,
                              size_t declared) {
  throw InputError("{}.values.{}: it has {}, but {} declares {}", step.place, key,
                   counted(given, "number"), step.kernel.source, declared);
}

// An address also fills two words, as a uvec2 takes it.
size_t numbersFilledBy(const Value& value, const Uniform& uniform, size_t first) {
  const auto isWord = [&](size_t at) {
    return at < uniform.numbers.size() && uniform.numbers[at].type == NumberType::uint32;
  };
  return value.address && isWord(first) && isWord(first + 1) &&
                 uniform.numbers[first + 1].offset == uniform.numbers[first].offset + 4
             ? 2
             : 1;
}

}  // namespace

shader::Constants constantsOf(const shader::Interface& interface, const Step& step) {
  shader::Constants constants;
  for (const shader::SpecializationConstant& constant : interface.constants) {
    const std::vector<std::string> keys = keysOf(constant);
    for (const auto& [key, values] : step.values) {
      if (std::ranges::count(keys, key) == 0) continue;
      if (values.size() != 1) refuseCount(step, key, values.size(), 1);
      const uint64_t bits = bitsOf(values.front(), constant.type, step, key);
      if (constants.find(constant.id).value_or(bits) != bits)
        throw InputError(
            "{}.values.{}: another key gives the same constant of {} another value; its names are "
            "{}",
            step.place, key, step.kernel.source, join(keys));
      constants.set(constant.id, bits);
    }
  }
  return constants;
}

UniformValues::UniformValues(const shader::Module& module, const shader::Interface& interface,
                             const Step& step, const Plan& plan)
    : step_(step), plan_(plan), pushed_(interface.pushed) {
  for (const Uniform& each : interface.pushed) all_.push_back(&each);
  for (const shader::Declaration& declared : interface.declarations) {
    for (const Uniform& each : declared.uniforms) all_.push_back(&each);
  }
  std::vector<std::string> known;
  for (const auto& constant : interface.constants)
    std::ranges::copy(keysOf(constant), std::back_inserter(known));
  for (const auto& [key, values] : step.values) {
    const auto isDeclared = [&](const std::string& name) { return module.mayTake(name); };
    // A struct that the shader has, in a block that it does not use, is known only by its names.
    const std::vector<std::string> names = split(key, '.');
    if (assign(key, values) || std::ranges::count(known, key) > 0) continue;
    const auto hasFirstName = [&](const Uniform* each) {
      return std::ranges::count(each->path, names.front()) > 0;
    };
    if (!names.empty() && std::ranges::all_of(names, isDeclared) &&
        std::ranges::none_of(all_, hasFirstName))
      continue;
    for (const Uniform* each : all_) known.push_back(each->name());
    throw InputError("{}.values: {} has no \"{}\"{}; it has: {}", step.place, step.kernel.source,
                     key, suggestion(key, known), known.empty() ? "none" : join(known));
  }
}

bool UniformValues::assign(const std::string& key, std::span<const Value> values) {
  const std::vector<std::string> names = split(key, '.');
  // What the key may mean, by its whole path, with the uniforms that are part of it.
  std::map<std::string, std::vector<const Uniform*>> meanings;
  for (const Uniform* each : all_) {
    const auto run = std::search(each->path.begin(), each->path.end(), names.begin(), names.end());
    if (run != each->path.end() && !names.empty())
      meanings[join({each->path.begin(), run + std::ssize(names)}, ".")].push_back(each);
  }
  // An offset is first of all one in the push constants, whether or not those have names.
  for (const Uniform& each : pushed_) {
    if (!each.numbers.empty() && key == fmt::format("offset {}", each.numbers.front().offset))
      meanings = {{key, {&each}}};
  }
  if (meanings.empty()) return false;
  if (meanings.contains(key))
    std::erase_if(meanings, [&](const auto& each) { return each.first != key; });
  if (meanings.size() > 1)
    std::erase_if(meanings, [](const auto& each) { return !each.second.front()->isUsed; });
  if (meanings.size() > 1)
    throw InputError("{}.values.{}: in {} it could be {} or {}; name each in that way", step_.place,
                     key, step_.kernel.source, meanings.begin()->first, meanings.rbegin()->first);
  size_t taken = 0;
  for (const Uniform* each :
       meanings.empty() ? std::vector<const Uniform*>() : meanings.begin()->second) {
    const size_t first = taken;
    for (size_t at = 0; at < each->numbers.size(); ++taken)
      at += taken < values.size() ? numbersFilledBy(values[taken], *each, at) : 1;
    if (taken <= values.size() &&
        (!shares_.contains(each) || shares_.at(each).key->size() < key.size()))
      shares_[each] = {&key, values.subspan(first, taken - first)};
  }
  if (!meanings.empty() && taken != values.size()) refuseCount(step_, key, values.size(), taken);
  return true;
}

Block UniformValues::blockOf(const std::vector<Uniform>& uniforms, size_t bytes) const {
  Block block{std::vector<std::byte>(bytes)};
  for (const Uniform& uniform : uniforms) {
    if (!shares_.contains(&uniform)) {
      if (!uniform.isUsed) continue;
      const bool isShared = std::ranges::count(all_, uniform.name(), &Uniform::name) > 1;
      throw InputError("{}.values: it lacks \"{}\", which {} uses", step_.place,
                       isShared ? join(uniform.path, ".") : uniform.name(), step_.kernel.source);
    }
    const auto& [key, values] = shares_.at(&uniform);
    const std::string place = fmt::format("{}.values.{}", step_.place, *key);
    size_t at = 0;
    for (const Value& value : values) {
      const auto [offset, type] = uniform.numbers[at];
      const size_t filled = numbersFilledBy(value, uniform, at);
      at += filled;
      if (value.address &&
          (filled == 2 || type == NumberType::uint64 || type == NumberType::int64)) {
        block.addresses.emplace_back(offset, rangeOf(*value.address, plan_, place));
        continue;
      }
      if (uniform.isAddress && value.number != 0)
        throw InputError("{}: it is an address; give {{\"address\": RESOURCE}}, or 0 for none",
                         place);
      const uint64_t bits = bitsOf(value, type, step_, *key);
      std::memcpy(&block.bytes.at(offset), &bits, traitsOf(type).bytes);
    }
  }
  return block;
}

void UniformValues::requireNoneFor(const shader::Declaration& block) const {
  for (const Uniform& uniform : block.uniforms) {
    if (shares_.contains(&uniform))
      throw InputError(
          "{}.values.{}: it would have no effect, since `bind` gives its block a buffer",
          step_.place, *shares_.at(&uniform).key);
  }
}

}  // namespace pyro::custom
