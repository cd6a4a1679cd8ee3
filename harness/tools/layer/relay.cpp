// Passes on the commands that the layer has no hook for, whether or not its headers know them.
//
// It must see each of them: a twin needs every command, and a draw or a copy between two dispatches
// must not count as a part of the second. One function serves for all, because of how 64-bit Linux
// passes arguments on x86 and on Arm. Integers and pointers take one word each, in their order, and
// floats take registers of their own. A function ignores any arguments beyond its own. No command
// has over 15 arguments or over 3 floats, and none takes a structure by value.

#include <algorithm>
#include <utility>

#include "layer/hooks.hpp"

namespace pyro::layer {
namespace {

static_assert(sizeof(void*) == sizeof(uint64_t));

struct Relayed {
  std::string name;
  bool isWork;
  bool replacesSets;  // with descriptor buffers or heaps
};

struct RelayedCommands {
  std::mutex mutex;
  std::array<Relayed, mostRelays> all;
  size_t count = 0;
};

RelayedCommands& relayed() {
  static auto& commands = *new RelayedCommands();
  return commands;
}

// Commands that only set state take no time to speak of.
bool isWork(std::string_view name) {
  constexpr std::array setters{"vkCmdBind", "vkCmdSet", "vkCmdPush", "vkCmdInsertDebug"};
  return std::ranges::none_of(setters, [&](const char* start) { return name.starts_with(start); });
}

using Word = uint64_t;

template <class... Words>
struct Relays {
  using Function = Word (*)(VkCommandBuffer, double, double, double, double, Words...);

  [[gnu::noinline]] static Word pass(size_t place, VkCommandBuffer handle, double a, double b,
                                     double c, double d, Words... words) {
    CommandBuffer& commands = commandsOf(handle);
    const Relayed& command = relayed().all[place];
    std::atomic<PFN_vkVoidFunction>& known = commands.device.relayed[place];
    if (!known) known = commands.next.find(command.name);
    const auto function = reinterpret_cast<Function>(known.load());
    if (command.isWork) commands.endCall();
    if (command.replacesSets) commands.state.sets.clear();
    if (commands.twin) function(commands.twin, a, b, c, d, words...);
    return function(handle, a, b, c, d, words...);
  }

  template <size_t Place>
  static Word at(VkCommandBuffer handle, double a, double b, double c, double d, Words... words) {
    return pass(Place, handle, a, b, c, d, words...);
  }

  template <size_t... Places>
  static constexpr std::array<Function, mostRelays> all(std::index_sequence<Places...> /*places*/) {
    return {at<Places>...};
  }
};

constexpr auto relays =
    Relays<Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word,
           Word>::all(std::make_index_sequence<mostRelays>());

}  // namespace

PFN_vkVoidFunction relayFor(const std::string& name) {
  RelayedCommands& commands = relayed();
  const std::scoped_lock lock(commands.mutex);
  size_t place = 0;
  while (place < commands.count && commands.all[place].name != name) ++place;
  if (place == mostRelays) return nullptr;
  if (place == commands.count)
    commands.all[commands.count++] = {
        name, isWork(name),
        name.starts_with("vkCmdSetDescriptorBuffer") || name.ends_with("HeapEXT")};
  return reinterpret_cast<PFN_vkVoidFunction>(relays[place]);
}

}  // namespace pyro::layer
