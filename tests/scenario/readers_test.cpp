// Seeded properties of the scenario and .npy readers.

#include <rapidcheck.h>

#include "base/embedded.hpp"
#include "base/npy.hpp"
#include "scenario/document.hpp"
#include "support.hpp"

namespace pyro {
namespace {

size_t below(size_t limit) {
  return *rc::gen::resize(100, rc::gen::inRange<size_t>(0, limit));
}

// With one byte changed, dropped or added, among the first `reach`.
std::string damaged(std::string bytes, size_t reach) {
  const std::string added(
      below(2), below(2) == 0 ? "0123456789-.e,[]{}\""[below(19)] : static_cast<char>(below(256)));
  return bytes.replace(below(reach), added.empty() ? 1 : below(2), added);
}

TEST(Readers, ADamagedScenarioIsRefusedByNameOrReadsBackTheSame) {
  EXPECT_TRUE(rc::check([] {
    const std::string original(embeddedScenarios()[below(embeddedScenarios().size())].bytes);
    for (int attempt = 0; attempt < 4; ++attempt) {
      Json written;
      const std::string text = damaged(original, original.size());
      const std::string error = errorOf([&] {
        written = writeScenario(
            readScenario(Node(parseEditedJson(text, "f.json"), "f.json"), theExplosion));
      });
      if (written.is_null()) {
        RC_ASSERT(error.starts_with("f.json"));
      } else {
        RC_ASSERT(oneLine(writeScenario(readScenario(Node(written, "again"), theExplosion))) ==
                  oneLine(written));
      }
    }
  }));
}

TEST(Readers, NpyRoundTripsAndRefusesEveryCutOffFile) {
  const Path file = Path(testing::TempDir()) / "pyrobench-readers-test.npy";
  EXPECT_TRUE(rc::check([&] {
    const std::vector<size_t> shape{1 + below(5), 1 + below(5), 1 + below(5)};
    const auto values = *rc::gen::container<std::vector<double>>(shape[0] * shape[1] * shape[2],
                                                                 rc::gen::arbitrary<double>());
    writeNpy(file, shape, values);
    const std::string bytes = readFile(file);
    RC_ASSERT(parseNpy(bytes, "f").values == values);
    RC_ASSERT(parseNpy(bytes, "f").shape == shape);
    const size_t cut = below(bytes.size());
    RC_ASSERT(errorOf([&] { parseNpy(bytes.substr(0, cut), "f"); }).starts_with("f: "));

    for (int attempt = 0; attempt < 20; ++attempt) {
      NpyArray array;
      const std::string text = damaged(bytes, 80);
      const std::string error = errorOf([&] { array = parseNpy(text, "f"); });
      RC_ASSERT(error.starts_with("f: ") || array.values.size() == values.size());
    }
  }));
  std::filesystem::remove(file);
}

}  // namespace
}  // namespace pyro
