#include "base/embedded.hpp"
#include "base/random.hpp"
#include "shader/accesses.hpp"
#include "shader/edits.hpp"
#include "shader/instrument.hpp"
#include "shader/spirv.hpp"
#include "shader/validation.hpp"
#include "with_shaders.hpp"

namespace pyro::shader {
namespace {

using Modules = WithShaders;

const char* const richShader = R"(
  layout(constant_id = 7) const int TILE = 4;
  layout(constant_id = 40) const bool FLIP = true;
  layout(local_size_x_id = 7, local_size_y = 2) in;
  layout(push_constant) uniform Push { vec2 shift; int unused; };
  layout(set = 2, binding = 1) readonly buffer Items { uint count; vec4 values[]; } items;
  layout(binding = 70, rg16f) writeonly uniform image2D picture;
  layout(binding = 3) uniform sampler3D volumes[2];
  shared float row[gl_WorkGroupSize.x * 3];
  void main() {
    row[gl_LocalInvocationIndex] = items.values[items.count].x;
    barrier();
    imageStore(picture, ivec2(shift), textureLod(volumes[1], vec3(FLIP ? row[TILE] : 0), 0));
  })";

std::string bytesOf(const Words& code) {
  return std::string(asChars(std::as_bytes(std::span(code))));
}

TEST_F(Modules, DeclareTheirBindingsInTheOrderOfTheirSlots) {
  const Interface interface = glsl(richShader).interface;
  ASSERT_EQ(interface.declarations.size(), 3);
  const Declaration& volumes = interface.declarations[0];
  EXPECT_EQ(std::tuple(volumes.kind, volumes.count, volumes.dimensions),
            std::tuple(Kind::sampledImage, 2, 3));
  const Declaration& picture = interface.declarations[1];
  EXPECT_TRUE((picture.slot == Slot{0, 70} && picture.format == Format{2, NumberType::float16}));
  EXPECT_TRUE(picture.writes && !picture.reads);
  const Declaration& items = interface.declarations[2];
  EXPECT_TRUE((items.slot == Slot{2, 1} && items.reads && !items.writes));
  EXPECT_THAT(items.names, ElementsAre("items", "Items"));
  EXPECT_EQ(std::pair(items.fixedBytes, items.elementBytes), std::pair(16UL, 16UL));
  EXPECT_EQ(interface.pushBytes, 12);
  EXPECT_TRUE(interface.pushed[0].isUsed && !interface.pushed[1].isUsed);
  EXPECT_TRUE(interface.takesFilteredSamples && !interface.ignoresGroups && !interface.wasHlsl);
}

TEST_F(Modules, TheGroupAndTheSharedMemoryFollowTheConstants) {
  const Module module = glsl(richShader);
  ASSERT_EQ(module.interface.constants.size(), 2);
  EXPECT_THAT(module.interface.constants[0].names, ElementsAre("TILE", "local_size_x"));
  EXPECT_EQ(module.interface.constants[1].id, 40);
  const Interface wide = reflect(module, Constants().with(7, 32));
  EXPECT_TRUE(wide.group == glm::ivec3(32, 2, 1));
  EXPECT_EQ(wide.sharedBytes, 32 * 3 * 4);
}

TEST_F(Modules, OnlyStorageBlocksMayShareABinding) {
  const std::string start = "layout(binding = 0) readonly buffer A { float a[]; };";
  const Module views = glsl(
      start + "layout(binding = 0) buffer B { uint b[]; }; void main() { b[1] = uint(a[0]); }");
  ASSERT_EQ(views.interface.declarations.size(), 1);
  EXPECT_TRUE(views.interface.declarations[0].writes && !views.interface.declarations[0].type);
  EXPECT_THAT(errorOf([&] {
                glsl(
                    "layout(binding = 0, r32f) uniform image2D a; layout(binding = 0, r32f) "
                    "uniform image3D b;"
                    "void main() { imageStore(b, ivec3(0), imageLoad(a, ivec2(0))); }");
              }),
              HasSubstr("at binding 0 shares its binding with"));
}

TEST_F(Modules, ABlockEndsWithTheMemberThatLiesLast) {
  const Module module = compiled("s.hlsl", R"(
    cbuffer Tone { float late : packoffset(c2.x); int early : packoffset(c0.x); };
    RWTexture2D<float> picture;
    [numthreads(1, 1, 1)] void main() { picture[uint2(0, 0)] = late + early; })");
  EXPECT_EQ(
      std::ranges::max(module.interface.declarations, {}, &Declaration::fixedBytes).fixedBytes, 36);
}

TEST_F(Modules, AccessesAreWhatTheCodeDoes) {
  const Module module = glsl(R"(
    layout(binding = 0) buffer Source { float source[]; };
    layout(binding = 1) buffer Count { uint count; };
    layout(binding = 2) buffer List { float list[]; };
    void main() { list[atomicAdd(count, 1)] = source[gl_GlobalInvocationID.x]; })");
  const auto accessAt = [&](size_t index) {
    const Access access = accessOf(module, module.interface.declarations.at(index));
    return std::tuple(access.reads, access.writes, access.appends);
  };
  EXPECT_EQ(accessAt(0), std::tuple(true, false, false));
  EXPECT_EQ(accessAt(1), std::tuple(true, true, false));
  EXPECT_EQ(accessAt(2), std::tuple(false, true, true));
}

TEST_F(Modules, StayValidWhenTheyAreRewritten) {
  Module module = compiled("s.hlsl", R"(
    struct Item { float3 place; float3 speed; };
    StructuredBuffer<Item> items;
    RWTexture2D<float3> first, second;
    [numthreads(8, 8, 1)] void main(uint3 id : SV_DispatchThreadID) {
      first[id.xy] = items[id.x].speed;
      second[id.xy] = 1;
    })");
  EXPECT_TRUE(module.interface.wasHlsl && module.interface.ignoresGroups);
  const auto named = [&](const char* name) {
    return *std::ranges::find(module.interface.declarations, name, &Declaration::name);
  };
  EXPECT_EQ(named("items").elementBytes, 24);
  const Format before = named("second").format;
  setImageFormat(module.code, named("first").variables.front(), {2, NumberType::unorm8});
  setGroupSize(module.code, {4, 2, 3});
  EXPECT_EQ(errorOf([&] { validate("s", module.code); }), "no error");
  module = parseModule("s", bytesOf(module.code));
  EXPECT_TRUE(
      (named("first").format == Format{2, NumberType::unorm8} && named("second").format == before));
  EXPECT_TRUE(module.interface.group == glm::ivec3(4, 2, 3));
}

TEST_F(Modules, AreTheSameAfterAnEditThatChangesNothing) {
  const Words code = glsl(richShader).code;
  Spirv module(code);
  const Instruction type = *module.find(spv::OpTypeFloat);
  EXPECT_EQ(module.declare(type.opcode, 0, type.operands), type.id);
  module.require(spv::CapabilityShader);
  EXPECT_EQ(module.words(), code);
  module.constantOf(type.id, 12345);
  EXPECT_EQ(module.words().size(), code.size() + 4);
  EXPECT_EQ(errorOf([&] { validate("s", module.words()); }), "no error");
}

TEST_F(Modules, ThatAreInstrumentedLogEachAccessUnderItsName) {
  const Instrumented result = instrument(glsl(richShader), Purpose::counts);
  std::set<std::string> written;
  std::set<std::string> read;
  for (const Site& site : result.sites) {
    if (site.writes) written.insert(site.name);
    if (site.reads) read.insert(site.name);
  }
  EXPECT_THAT(written, testing::ElementsAre("picture", "row"));
  EXPECT_THAT(read, testing::ElementsAre("items", "row", "volumes"));
}

TEST_F(Modules, FromACompilerThatIsNewerThanTheValidatorAreTaken) {
  constexpr uint32_t opSource = 3;
  constexpr uint32_t slang = 11;
  Words code = glsl(richShader).code;
  size_t at = 5;
  while ((code.at(at) & 0xFFFFU) != opSource) at += code[at] >> 16U;
  code[at + 1] = slang;
  writeFile(folder / "s.spv", bytesOf(code));
  EXPECT_EQ(errorOf([&] { load("s.spv"); }), "no error");
}

// The sanitizers stop the test if anything reads out of bounds.
TEST_F(Modules, ThatAreDamagedAreRefusedOrReadSafely) {
  const std::vector<Words> originals{glsl(richShader).code,
                                     wordsIn("", embeddedShaders().front().bytes)};
  Random random(1);
  const auto below = [&](size_t count) {
    return static_cast<uint32_t>(random.between(0, static_cast<double>(count)));
  };
  int refused = 0;
  constexpr int turns = 1500;
  for (int turn = 0; turn < turns; ++turn) {
    Words code = originals[turn % 10 == 0 ? 1 : 0];
    uint32_t& word = code[below(code.size())];
    word = std::array{word ^ 1U << below(32), below(60), word + 1, ~0U,
                      code[below(code.size())]}[below(5)];
    if (turn % 7 == 0) code.erase(code.begin() + below(code.size()));
    const std::string error = errorOf([&] {
      validate("s.spv", wordsIn("s.spv", bytesOf(code)));
      const Module module = parseModule("s.spv", bytesOf(code));
      for (const Declaration& declared : module.interface.declarations) accessOf(module, declared);
    });
    refused += error != "no error";
    EXPECT_TRUE(error == "no error" || error.starts_with("s.spv")) << error;
  }
  // Damage to a name or a number leaves a module that is valid.
  EXPECT_GT(refused, turns / 3);
  EXPECT_LT(refused, turns);
}

TEST_F(Modules, ThatComeAsSpirvAreValidated) {
  Words code = glsl(richShader).code;
  code[3] = 5;  // the bound of its ids
  writeFile(folder / "s.spv", bytesOf(code));
  EXPECT_THAT(errorOf([&] { load("s.spv"); }),
              HasSubstr("s.spv: the SPIR-V is damaged or invalid: "));
}

TEST_F(Modules, IncludesAreFoundBesideTheirFileAndErrorsNameTheLine) {
  writeFile(folder / "lib/a.glsl", "#include \"b.glsl\"\n");
  writeFile(folder / "lib/b.glsl", "layout(local_size_x = 5) in;\n");
  EXPECT_EQ(glsl("#include \"lib/a.glsl\"\nvoid main() {}").interface.group.x, 5);
  writeFile(folder / "lib/b.glsl", "\nnonsense;\n");
  EXPECT_THAT(errorOf([&] { load("s.comp"); }), HasSubstr((folder / "lib/b.glsl:2:").string()));
}

}  // namespace
}  // namespace pyro::shader
