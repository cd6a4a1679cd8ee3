#include "bench/workers.hpp"

#include <future>
#include <mutex>

#include "base/codec.hpp"
#include "base/error.hpp"
#include "base/host.hpp"
#include "base/scope_exit.hpp"
#include "base/system.hpp"
#include "shader/compile.hpp"

namespace pyro::bench {
namespace {

using namespace codec;
using gpu::DeviceOptions;

Json writeShaders(const shader::UserFiles& shaders) {
  Json list = Json::array();
  for (const auto& [folder, files] : shaders) {
    for (const auto& [name, file] : files)
      list.push_back(JsonArray{folder, name, shader::wordsOf(file.bytes), file.entry, file.isRobust,
                               file.compiler});
  }
  return list;
}

void readShaders(const Node& list, shader::UserFiles& shaders) {
  for (const Json& file : list.array())
    shaders[file[0].get<std::string>()][file[1].get<std::string>()] = {
        .bytes = shader::spirvOf(file[2]),
        .entry = file[3].get<std::string>(),
        .isRobust = file[4].get<bool>(),
        .compiler = file[5].get<std::string>()};
}

Codec<gpu::MemoryRoom> memoryRoomCodec() {
  return {[](const Node& node, gpu::MemoryRoom& room) {
            room = {node.array().at(0).get<uint64_t>(), node.array().at(1).get<gpu::MemoryBound>()};
          },
          [](const gpu::MemoryRoom& room) -> Json {
            return JsonArray{room.bytes, room.bound};
          }};
}

const Codec<DeviceOptions>& optionsCodec() {
  static const Codec<DeviceOptions> options = object<DeviceOptions>({
      key("selector", &DeviceOptions::selector, text()),
      key("validate", &DeviceOptions::validate, flag()),
      key("minimal_limits", &DeviceOptions::minimalLimits, flag()),
      key("launches_as_on_gpu", &DeviceOptions::launchesAsOnGpu, flag()),
      key("memory_limit_mib", &DeviceOptions::memoryLimitMib, optional(integer())),
      key("planned_memory", &DeviceOptions::plannedMemory, optional(memoryRoomCodec())),
      key("shaders", &DeviceOptions::shaders, Codec<shader::UserFiles>{readShaders, writeShaders}),
      key("hang_seconds", &DeviceOptions::hangSeconds, optional(number())),
      key("compile_threads", &DeviceOptions::compileThreads, integer(1)),
  });
  return options;
}

std::string textOf(const Json& message, std::string_view name) {
  const auto* value = memberOf(message, name).get_ptr<const std::string*>();
  return value ? *value : "";
}

struct Ending {
  bool duringItem = false;
  bool stopped = false;
  bool hung = false;
  std::string cause;
  bool duringCompilation = false;
};

// The batches' functions are not made for threads.
std::mutex reporting;

// Runs one worker over the items from `next` on, and counts `next` up as they finish.
Ending runWorker(const Batch& batch, const DeviceOptions& options, const gpu::DeviceInfo& device,
                 size_t& next, bool isRetry) {
  Json request = JsonObject{
      {"device", optionsCodec().write(options)},
      {"expected", device.name + device.driver},
      {"job", batch.job},
      {"items",
       JsonArray(batch.items.begin() + static_cast<std::ptrdiff_t>(next), batch.items.end())}};
  if (isRetry) batch.changeForRetry(request["items"].front());
  ChildProcess worker(ownProgram(), {"worker", nameOf(batch.kind)}, oneLine(request));
  // The worker notices a hung device first. This is for a worker that hangs itself.
  const double patience = options.patienceSeconds(device) * 1.25 + 1;
  Ending ending;
  std::string compiling;
  while (const std::optional<std::string> line = worker.readLine(patience)) {
    const Json message = parseJson(*line, "worker");
    const std::scoped_lock lock(reporting);
    if (message.contains("write_error")) throw WriteError("{}", textOf(message, "write_error"));
    if (message.contains("error")) {
      ending.cause = textOf(message, "error");
      ending.hung = message.contains("hung");
      return ending;
    }
    if (message.contains("begin")) {
      ending.duringItem = true;
      batch.began(next);
    }
    if (message.contains("compiling")) compiling = textOf(message, "compiling");
    if (message.contains("note")) batch.noted(next, message["note"]);
    if (message.contains("result")) {
      ending.duringItem = false;
      batch.finished(next++, message["result"]);
    }
    if (batch.shouldStop()) return {.stopped = true};
  }
  const ChildProcess::Exit exit = worker.wait();
  ending.hung = exit.hung;
  ending.cause = "the worker " + exit.description;
  ending.duringCompilation = !compiling.empty();
  if (ending.duringCompilation) ending.cause += ", while the driver compiled " + compiling;
  return ending;
}

DeviceOptions optionsOfWorkers(DeviceOptions options, const gpu::DeviceInfo& device) {
  options.selector = std::to_string(device.index);
  options.plannedMemory = device.memory;
  options.compileThreads = static_cast<int>(shader::compilerJobs());
  return options;
}

void runFrom(size_t next, const Batch& batch, DeviceOptions options,
             const gpu::DeviceInfo& device) {
  int itemFailures = 0;
  int startFailures = 0;
  while (next < batch.items.size() && !batch.shouldStop()) {
    const size_t first = next;
    const Ending ending = runWorker(batch, options, device, next, itemFailures > 0);
    throwIfInterrupted();
    if (ending.stopped || next == batch.items.size()) return;
    if (next > first) itemFailures = 0;
    // The fault may lie with any pipeline of several, even with that of another item.
    if (ending.duringCompilation && std::exchange(options.compileThreads, 1) > 1) continue;
    startFailures = next == first && !ending.duringItem ? startFailures + 1 : 0;
    if (startFailures == 3)
      throw DeviceError("cannot start work on {}: {}", device.name, ending.cause);
    if (ending.duringItem && ++itemFailures == batch.attempts) {
      batch.failed(next++, ending.cause, ending.hung);
      itemFailures = 0;
    }
  }
}

}  // namespace

void runBatch(const Batch& batch, const DeviceOptions& options, const gpu::DeviceInfo& device) {
  runFrom(0, batch, optionsOfWorkers(options, device), device);
}

void runTogether(const std::vector<Batch>& batches, size_t atOnce, const DeviceOptions& options,
                 const gpu::DeviceInfo& device) {
  const DeviceOptions ofWorkers = optionsOfWorkers(options, device);
  std::vector<size_t> finished(batches.size());
  std::atomic<size_t> taken = 0;
  const auto takeBatches = [&] {
    const ScopeExit startNoMore([&] { taken = batches.size(); });
    for (size_t i = taken++; i < batches.size(); i = taken++)
      runWorker(batches[i], ofWorkers, device, finished[i], false);
  };
  if (atOnce > 1 && batches.size() > 1) {
    std::vector<std::future<void>> threads(std::min(atOnce, batches.size()));
    for (auto& thread : threads) thread = std::async(std::launch::async, takeBatches);
    for (auto& thread : threads) thread.get();
  }
  for (size_t i = 0; i < batches.size(); ++i) runFrom(finished[i], batches[i], ofWorkers, device);
}

size_t roomForWorkers(uint64_t deviceBytes, uint64_t hostBytes, const gpu::DeviceInfo& device) {
  // One worker of a software device has work for all the cores.
  if (device.isSoftware()) return 1;
  // The driver and its compiler need memory too. Half of all is left for the unforeseen.
  constexpr uint64_t ofDriver = uint64_t{256} << 20U;
  static const uint64_t ofHost = availableHostMemory().bytes;
  const uint64_t room = std::min(device.memory.bytes / 2 / (deviceBytes + ofDriver),
                                 ofHost / 2 / (hostBytes + 2 * ofDriver));
  return std::clamp<size_t>(room, 1, shader::compilerJobs());
}

void serveBatch(const WorkerFactory& makeHandler) {
  keepFreedMemory();
  const Descriptor output = claimStandardOutput();
  const auto send = [&](const JsonObject& message) { output.writeAll(oneLine(message) + "\n"); };
  try {
    const Json request = parseJson(readStandardInput(), "request");
    const Node node(request, "request");
    DeviceOptions options = optionsCodec().decode(node.member("device"));
    Stopwatch silence;
    options.heartbeat = [&] {
      if (silence.seconds() < 0.1) return;
      send(JsonObject());
      silence = {};
    };
    options.compiling = [&](const std::string& shader) { send({{"compiling", shader}}); };
    gpu::Device device(options);
    // In a container, a GPU can vanish between two processes and leave its index to another device.
    if (request.at("expected") != device.info().name + device.info().driver) {
      throw DeviceError("its place is now taken by {} with {}", device.info().name,
                        device.info().driver);
    }
    const ItemHandler handle = makeHandler(device, request.at("job"));
    for (const Json& item : node.member("items").array()) {
      send({{"begin", true}});
      const Json result = handle(item, [&](const Json& note) { send({{"note", note}}); });
      device.stream().finish();
      send({{"result", result}});
    }
  } catch (const WriteError& error) {
    send({{"write_error", error.what()}});
  } catch (const DeviceHung& error) {
    send({{"error", error.what()}, {"hung", true}});
  } catch (const std::exception& error) {
    send({{"error", error.what()}});
  }
}

}  // namespace pyro::bench
