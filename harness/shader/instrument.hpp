// Rewrites a shader so that it also logs what it does. Its results stay the same.
#pragma once

#include <map>
#include <set>

#include "shader/module.hpp"

namespace pyro::shader {

// A line of a source. In a module without line information, it is a line of its disassembly.
struct Place {
  std::string file;
  uint32_t line = 0;

  auto operator<=>(const Place&) const = default;  // NOLINT(modernize-use-nullptr)
};

// What one thread does in some instructions. A slot is the time of one multiply-add in FP32.
struct Work {
  double instructions = 0;
  double flops = 0;
  double floatSlots = 0;
  double otherSlots = 0;  // for integers, comparisons, conversions and issuing accesses
};

// A point in the code that the log can speak of.
struct Site {
  // A `block` is the start of a basic block, and `resume` the return from a call. An `index` is an
  // access to any other array, such as a local one, which can only be out of bounds.
  enum class Kind { block, resume, buffer, address, shared, texel, sample, index };

  // All the shared blocks that state their layout lie over one another, and count as one variable.
  static constexpr uint32_t aliasedBlocks = UINT32_MAX;

  Kind kind = Kind::block;
  Place place{};
  bool reads = false;
  bool writes = false;
  bool isAtomic = false;
  uint32_t bytes = 0;      // It is 0 for an image, whose format decides.
  uint64_t usedBytes = 0;  // Of a load from shared memory, a bit for each byte that is surely used.
  uint32_t variable = 0;   // its id
  std::string name{};      // of that variable
  uint32_t block = 0;      // the index of the one that it lies in
  // Of threads that are at different sites, those at the lowest go first. Then they meet again
  // wherever their paths do.
  std::array<uint32_t, 3> order{};
};

// The log is one buffer. It starts with these words, which the host fills in.
namespace log {

enum Word : uint32_t {
  stride,  // The groups are cut into strata of this many, and one of each is counted.
  groupsX,
  groupsY,
  strataAt,  // the index of the first stratum's words
  capacity,  // the events that a traced thread has room for, with the one that holds their number
  head,      // So many events of a thread are kept from its start. The rest go round a ring.
  ringMask,
  mostTurns,  // The shader fills in this one: the most turns of all its loops in a counted thread.
  // A bit for each site, which the shader sets if that goes out of bounds in any group. The sizes
  // of the buffers follow; see Instrumented::sizesAt.
  flags
};

inline constexpr uint32_t mostSites = 1U << 16U;
inline constexpr uint32_t flagWords = mostSites / 32;

// The words of a stratum.
enum Stratum : uint32_t {
  group,       // the linear index of the one that is counted
  countersAt,  // the index of a word for the most events of a thread, and then of one for each
               // block
  eventsAt,    // the index, in events, of its first thread's. It is 0 if the group is not traced.
  stratumWords
};

struct Event {
  // The upper half counts the thread's barriers within its subgroup. The first event of a thread
  // holds only the number of its others.
  uint32_t site;
  // An offset in bytes, the low half of an address, or the x and y of a texel in 16 bits each.
  uint32_t where;
  // The element of an array of descriptors, the high half of an address, the z of a texel, or a
  // hash of what is stored in shared memory. For a load from there, it is 1 if the result is
  // dropped.
  uint32_t detail;
  uint32_t epoch;  // the barriers of its group that the thread has passed
};

}  // namespace log

// With `faults`, only what finds those is logged, and no block is counted.
enum class Purpose { faults, counts };

struct Instrumented {
  Module module;
  Slot logSlot{};
  std::vector<Site> sites{};
  std::vector<std::map<Place, Work>> blocks{};
  // By the id of a buffer's variable, the index of two words. The first is its size in bytes. For
  // an array of descriptors, they are the index of a list of the sizes, and its length.
  std::map<uint32_t, uint32_t> sizesAt{};
  bool checksBounds = false;
  bool logsEvents = false;
  // Each says what is not counted or checked, and where.
  std::set<std::string> gaps{};
  // The shared variables that something which is not logged may write. 0 stands for all.
  std::set<uint32_t> unwatched{};
};

// The result has passed the validator. Fails if the module cannot be instrumented at all.
Instrumented instrument(const Module& module, Purpose purpose);

// The texts that the module itself has for its places, by file: the sources that are embedded in
// it, or else its disassembly and the decompiled GLSL.
std::map<std::string, std::string> listingsOf(const Module& module);

}  // namespace pyro::shader
