#include "trace/tracer.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "shader/loading.hpp"
#include "trace/counting.hpp"
#include "trace/faults.hpp"

namespace pyro::trace {
namespace {

// Of the dispatches that are alike, so many are looked at.
constexpr size_t mostDispatches = 64;

// How closely a frame is looked at.
struct Effort {
  shader::Purpose purpose;
  uint32_t mostCountedGroups;
  Room room;  // which the dispatches that are alike share
};

constexpr Effort forFaults{shader::Purpose::faults, 64, {1U << 17U, 1U << 20U, 2, 16}};
constexpr Effort forCounts{shader::Purpose::counts, 2048, {1U << 19U, 1U << 24U, 3, 256}};

// Pipelines are kept by the addresses of their modules, so these last as long as the process.
const shader::Instrumented& instrumentedOnce(const shader::Module& module,
                                             shader::Purpose purpose) {
  static std::map<std::tuple<shader::Words, std::string, std::string, bool, shader::Purpose>,
                  shader::Instrumented>
      known;
  const std::tuple key(module.code, module.fileName, module.entry, module.isRobust, purpose);
  const auto found = known.find(key);
  return found != known.end()
             ? found->second
             : known.emplace(key, shader::instrument(module, purpose)).first->second;
}

// The dispatches of a frame that have the same pass, shader and groups. Some stand for all.
struct Family {
  frame::Command first;
  size_t members = 0;
  const shader::Instrumented* shader = nullptr;       // It is null if they run as they are.
  size_t seen = 0;                                    // in this run of the frame
  std::map<size_t, std::optional<Sample>> samples{};  // by the members that are looked at

  std::optional<double> latestInstructions{};  // of the last member that was counted

  const frame::Dispatch& dispatch() const { return std::get<frame::Dispatch>(first.operation); }
};

class Tracer {
 public:
  Tracer(gpu::Device& device, const Effort& effort, size_t lanes)
      : device_(device), effort_(effort), lanes_(lanes) {}

  Findings run(const Frame& frame, bool wantsLines) {
    watch(frame, [&](const frame::Command& command) {
      families_.try_emplace(keyOf(command), Family{command}).first->second.members +=
          static_cast<size_t>(command.repeats);
      return true;
    });
    instrumentShaders(wantsLines);
    const auto anyShader = [&](bool shader::Instrumented::*has) {
      return std::ranges::any_of(families_, [&](const auto& each) {
        return each.second.shader && each.second.shader->*has;
      });
    };
    const auto replace = [&](const frame::Command& command) { return !runInstrumented(command); };
    if (anyShader(&shader::Instrumented::logsEvents) ||
        anyShader(&shader::Instrumented::checksBounds))
      watch(frame, replace);
    isTracing_ = true;
    if (anyShader(&shader::Instrumented::logsEvents)) watch(frame, replace);
    return std::move(findings_);
  }

 private:
  using Key = std::tuple<std::string, const shader::Module*, int, int, int>;

  static Key keyOf(const frame::Command& command) {
    const auto& dispatch = std::get<frame::Dispatch>(command.operation);
    return {command.label.pass, dispatch.module, dispatch.groups.x, dispatch.groups.y,
            dispatch.groups.z};
  }

  // `admit` sees the frame's dispatches, and none that it runs itself.
  void watch(const Frame& frame, const gpu::Stream::Watcher& admit) {
    for (auto& [key, family] : families_) family.seen = 0;
    frame.prepare();
    gpu::Stream& stream = device_.stream();
    const auto ofFrame = [&](const frame::Command& command) {
      bool isAdmitted = true;
      if (std::holds_alternative<frame::Dispatch>(command.operation))
        stream.watched(nullptr, [&] { isAdmitted = admit(command); });
      return isAdmitted;
    };
    stream.watched(ofFrame, frame.record);
    stream.finish();
  }

  void instrumentShaders(bool wantsLines) {
    std::vector<const shader::Module*> embedded;
    for (const auto& [key, family] : families_) {
      const shader::Module* module = family.dispatch().module;
      if (wantsLines && module->isEmbedded && std::ranges::count(embedded, module) == 0)
        embedded.push_back(module);
    }
    const std::vector<shader::Module> withLines = shader::withLines(embedded);
    std::vector<frame::Command> commands;
    for (auto& [key, family] : families_) {
      const shader::Module* module = family.dispatch().module;
      if (module->isEmbedded && effort_.purpose == shader::Purpose::faults && !wantsLines) continue;
      if (const auto found = std::ranges::find(embedded, module); found != embedded.end())
        module = &withLines[static_cast<size_t>(found - embedded.begin())];
      family.shader = instrumented(*module);
      if (!family.shader) continue;
      if (wantsLines && effort_.purpose == shader::Purpose::counts)
        findings_.listings.merge(shader::listingsOf(*module));
      const size_t count = std::min(family.members, mostDispatches);
      if (count < family.members)
        findings_.gaps.insert(
            fmt::format("{} of the {} dispatches of {}, for which the others stand",
                        family.members - count, family.members, family.first.label.pass));
      for (size_t i = 0; i < count; ++i)
        family.samples[i * (family.members - 1) / std::max<size_t>(count - 1, 1)];
      commands.push_back({instrumentedDispatch(family.dispatch(), *family.shader, {})});
    }
    device_.stream().compileAhead(commands);
  }

  const shader::Instrumented* instrumented(const shader::Module& module) {
    try {
      const shader::Instrumented& shader = instrumentedOnce(module, effort_.purpose);
      if (const auto whyNot = gpu::whyUnfit(shader.module, device_.info()))
        throw InputError("with its log, it {}", *whyNot);
      findings_.gaps.insert(shader.gaps.begin(), shader.gaps.end());
      return shader.checksBounds || shader.logsEvents ? &shader : nullptr;
    } catch (const InputError& error) {
      findings_.gaps.insert(fmt::format("all of {}, since {}", module.fileName, error.what()));
      return nullptr;
    }
  }

  // Returns false if the command is to run as it is.
  bool runInstrumented(frame::Command command) {
    const auto found = families_.find(keyOf(command));
    if (found == families_.end() || !found->second.shader) return false;
    Family& family = found->second;
    for (int left = std::exchange(command.repeats, 1); left > 0; --left) {
      const auto chosen = family.samples.find(family.seen++);
      if (chosen == family.samples.end() || !lookAt(command, family, chosen->second))
        device_.stream().run(command);
    }
    return true;
  }

  bool lookAt(const frame::Command& command, Family& family, std::optional<Sample>& sample) {
    const auto& dispatch = std::get<frame::Dispatch>(command.operation);
    const Subject subject{dispatch, *family.shader, groupsOf(dispatch), threadsOf(dispatch)};
    const double groups = 1.0 * subject.groups.x * subject.groups.y * subject.groups.z;
    if (groups > UINT32_MAX)
      findings_.gaps.insert(command.label.pass + ", which has over 2^32 groups");
    if (groups == 0 || groups > UINT32_MAX || (isTracing_ && !family.shader->logsEvents))
      return false;
    const size_t alike = family.samples.size();
    const Sample fresh(static_cast<uint32_t>(groups),
                       std::max(effort_.mostCountedGroups / static_cast<uint32_t>(alike), 64U));
    // Work that atomics hand out may come to other counts of groups in each run.
    if (!sample || sample->stride != fresh.stride ||
        sample->groups.back().index != fresh.groups.back().index)
      sample = fresh;
    if (isTracing_) sample->chooseTraced(subject.threads, roomOfOneAmong(alike));
    const Recording recording = recorder_.record(subject, command.label, *sample);

    for (Fault& fault : faultsIn(recording, subject, device_)) {
      fault.pass = command.label.pass;
      if (reported_.emplace(fault.pass, fault.place, fault.deed).second)
        findings_.faults.push_back(std::move(fault));
    }
    if (!isTracing_ || effort_.purpose == shader::Purpose::faults) return true;
    PassCounts& pass = findings_.passes[command.label.pass];
    const double repeats = static_cast<double>(family.members) / static_cast<double>(alike);
    const double before = pass.instructions;
    addCounts(subject, *sample, recording, lanes_, repeats, pass);
    const double own = (pass.instructions - before) / repeats;
    pass.variance += varianceOfStratum(
        own - std::exchange(family.latestInstructions, own).value_or(own), repeats);
    if (recording.mayBeCutShort)
      findings_.gaps.insert(
          command.label.pass +
          " past 65,535 turns of a thread's loops, where a software device may end them");
    if (std::ranges::max(sample->groups, {}, &SampledGroup::longest).longest >= sample->capacity())
      findings_.gaps.insert(
          fmt::format("the sectors, banks and lanes of {} after a thread's first {} steps, for "
                      "which the log has no room",
                      command.label.pass, sample->head));
    return true;
  }

  Room roomOfOneAmong(size_t alike) const {
    constexpr uint64_t least = 1U << 17U;
    const uint64_t ofDevice =
        std::min(device_.freeMemory() / 4, device_.info().limits.bufferRange / 2) /
        sizeof(shader::log::Event);
    Room room = effort_.room;
    room.most = std::max(std::min(room.most / alike, ofDevice), least);
    room.usual = std::min(room.usual / alike, room.most);
    return room;
  }

  glm::uvec3 groupsOf(const frame::Dispatch& dispatch) const {
    if (!dispatch.groupCounts.resource) return dispatch.groups;
    return gpu::download<glm::uvec3>(device_.stream(), dispatch.groupCounts, 1).front();
  }

  uint32_t threadsOf(const frame::Dispatch& dispatch) {
    const auto [entry, isNew] =
        groupSizes_.try_emplace({dispatch.module, dispatch.constants.all()});
    if (isNew) entry->second = shader::reflect(*dispatch.module, dispatch.constants).group;
    return static_cast<uint32_t>(cellCount(dispatch.groupSize.value_or(entry->second)));
  }

  gpu::Device& device_;
  const Effort& effort_;
  size_t lanes_;
  Recorder recorder_{device_};
  std::map<Key, Family> families_;
  std::map<std::pair<const shader::Module*, std::vector<shader::Constant>>, glm::ivec3> groupSizes_;
  bool isTracing_ = false;
  std::set<std::tuple<std::string, shader::Place, std::string>> reported_;
  Findings findings_;
};

}  // namespace

std::vector<Fault> findFaults(gpu::Device& device, const Frame& frame, bool alsoEmbedded) {
  return Tracer(device, forFaults, 1).run(frame, alsoEmbedded).faults;
}

std::optional<std::string> describeFaults(const std::vector<Fault>& faults) {
  if (faults.empty()) return std::nullopt;
  const Fault& first = faults.front();
  // A replacement of a built-in kernel is compiled without its lines, and `explain` has those.
  const bool hasLine = !first.place.file.ends_with(".spvasm");
  std::string text = hasLine ? first.describe() : fmt::format("{} {}", first.pass, first.deed);
  if (faults.size() > 1)
    text += ", and there " + std::string(faults.size() == 2 ? "is " : "are ") +
            counted(faults.size() - 1, "more fault");
  return hasLine && faults.size() == 1 ? text : text + "; `pyrobench explain` shows where";
}

Findings countAndFindFaults(gpu::Device& device, const Frame& frame, size_t lanes,
                            bool wantsLines) {
  return Tracer(device, forCounts, lanes).run(frame, wantsLines);
}

}  // namespace pyro::trace
