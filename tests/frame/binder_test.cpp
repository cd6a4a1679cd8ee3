#include "frame/binder.hpp"

#include "errors.hpp"

namespace pyro::frame {
namespace {

using shader::Declaration;
using shader::Kind;
using testing::IsEmpty;

TEST(Binder, FindsArgumentsByNameOrNumber) {
  // HLSL has named the type of the second buffer after the first variable.
  const shader::Interface interface {
    {
      {.slot = {0, 0}, .names = {"rhs", "rhs"}}, {.slot = {0, 17}, .names = {"pressure", "rhs"}},
          {.slot = {1, 1}, .names = {"New_FuelImage"}}, {
        .slot = { 2, 0 }
      }
    }
  };
  const std::vector<Argument> arguments{{{"rhs"}}, {{"pressure"}}, {{"new_fuel"}},
                                        {{"32"}},  {{"17"}},       {{"other", "0"}}};
  const auto found = [&](size_t index, Spelling spelling) {
    return argumentsFor(interface.declarations[index], interface, arguments, spelling);
  };
  EXPECT_THAT(found(0, Spelling::exact), ElementsAre(0, 5));
  // Two slots have the number 17, so it names neither.
  EXPECT_THAT(found(1, Spelling::exact), ElementsAre(1));
  EXPECT_THAT(found(2, Spelling::exact), IsEmpty());
  EXPECT_THAT(found(2, Spelling::loose), ElementsAre(2));
  EXPECT_THAT(found(3, Spelling::exact), ElementsAre(3));

  const shader::Interface block{{{.names = {"NewFuelBlock", "rhs"}}}};
  EXPECT_THAT(argumentsFor(block.declarations[0], block, arguments, Spelling::loose),
              ElementsAre(2, 0, 5));
}

TEST(Binder, HoldsABufferToItsTypeAndItsUse) {
  using enum NumberType;
  const auto takes = [](NumberType declared, NumberType given,
                        Argument::Use use = Argument::Use::any) {
    return fits({{}, Buffer{.format = {1, given}}, use},
                {.kind = Kind::storageBuffer, .type = declared}, {});
  };
  EXPECT_TRUE(takes(float32, float32) && takes(uint32, float16) && takes(int32, uint32));
  EXPECT_FALSE(takes(float32, int32) || takes(float32, float16));
  EXPECT_TRUE(takes(float32, float32, Argument::Use::storage));
  EXPECT_FALSE(takes(float32, float32, Argument::Use::uniform));
  EXPECT_FALSE(fits({.view = Image{}}, {.kind = Kind::storageBuffer}, {}));
}

TEST(Binder, HoldsAnImageToItsDimensionsAndFormat) {
  using enum NumberType;
  const Declaration declared{
      .kind = Kind::storageImage, .type = float32, .dimensions = 3, .format = {4, float32}};
  const auto takes = [&](shader::Format format, bool anyPrecision, bool wasHlsl,
                         int dimensions = 3) {
    return fits(
        {.view = Image{.format = format, .dimensions = dimensions}, .anyPrecision = anyPrecision},
        declared, {.wasHlsl = wasHlsl});
  };
  EXPECT_TRUE(takes({4, float32}, false, false));
  EXPECT_FALSE(takes({4, float32}, false, false, 2));
  EXPECT_FALSE(takes({4, float16}, false, false));
  EXPECT_TRUE(takes({4, float16}, true, false));
  EXPECT_TRUE(takes({1, unorm8}, false, true));
  EXPECT_FALSE(takes({1, float16}, true, true));
  EXPECT_FALSE(takes({4, uint8}, false, true));
  EXPECT_EQ(describe(declared), "a 3D storage image of rgba32f");
}

TEST(Binder, WantsEveryElementOfEverySlotFilled) {
  const shader::Module module{.fileName = "s.spv",
                              .interface = {.declarations = {{.slot = {1, 2},
                                                              .kind = Kind::storageBuffer,
                                                              .isArray = true,
                                                              .count = 3}},
                                            .pushBytes = 4}};
  Dispatch dispatch{"s", &module};
  const auto refusal = [&] { return errorOf<DeviceError>([&] { requireComplete(dispatch); }); };
  EXPECT_THAT(refusal(), HasSubstr("needs 4 bytes of parameters, and is given 0"));
  dispatch.pushed = asBytes(1.0F);
  dispatch.bindings[{1, 2, 0}] = dispatch.bindings[{1, 2, 2}] = Buffer{newResourceId(), 16};
  dispatch.bindings[{0, 2, 1}] = Buffer{newResourceId(), 16};
  EXPECT_THAT(refusal(), HasSubstr("at binding 18, where the kernel s has nothing"));
  dispatch.bindings[{1, 2, 1}] = Image{newResourceId()};
  EXPECT_THAT(refusal(), HasSubstr("has an image"));
  dispatch.bindings[{1, 2, 1}] = Buffer{newResourceId(), 16};
  EXPECT_EQ(refusal(), "no error");
}

}  // namespace
}  // namespace pyro::frame
