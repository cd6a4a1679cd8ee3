#include <algorithm>
#include <cmath>

#include "base/half.hpp"
#include "base/picture.hpp"
#include "base/table.hpp"
#include "base/text.hpp"
#include "support.hpp"

namespace pyro {
namespace {

std::string jsonError(const std::string& text) {
  return errorOf([&] { parseEditedJson(text, "f.json"); });
}

TEST(Json, ReadsWhatPeopleSave) {
  const Json expected = JsonObject{{"a", JsonArray{1, 2}}, {"b", "//,]"}};
  EXPECT_EQ(parseEditedJson(
                "\uFEFF{\"a\": [1, 2.0,], // caf\xE9\r\n \"b\":\u00A0\"//,]\", /* x */}", "f"),
            expected);
  EXPECT_EQ(parseEditedJson("{// old Mac\r\"a\": [1, 2], \"b\": \"//,]\"}", "f"), expected);
  EXPECT_EQ(parseEditedJson(std::string("\xFF\xFE\"\0\x3D\xD8\x25\xDD\"\0", 10), "f"),
            Json("\U0001F525"));
  EXPECT_EQ(parseEditedJson(std::string("\0\"\x70\x6B\0\"", 6), "f"), Json("火"));
}

TEST(Json, NamesThePlaceOfAnError) {
  EXPECT_THAT(jsonError("{\n  \"a\": 1\n  \"b\": 2}"), HasSubstr("f.json: line 3, column 5"));
  EXPECT_THAT(jsonError("{} x"), HasSubstr("text after the end"));
  EXPECT_THAT(jsonError(std::string("{ }  \0x", 7)), HasSubstr("NUL"));
  EXPECT_THAT(jsonError(R"({"a": [{"b": 1, "b": 2}]})"), HasSubstr("a[0].b: duplicate key"));
  EXPECT_THAT(jsonError("{'a': 1}"), HasSubstr("straight double quotes"));
  EXPECT_THAT(jsonError("[NaN]"), HasSubstr("a finite number"));
  EXPECT_THAT(jsonError("```json\n{}"), HasSubstr("Markdown fence"));
  EXPECT_THAT(jsonError("[,]"), HasSubstr("column 2"));
  EXPECT_THAT(jsonError("{} /* open"), HasSubstr("never closed"));
  EXPECT_THAT(jsonError(std::string(100'000, '[')), HasSubstr("limit of 32"));
}

TEST(Half, RoundTripsEveryValueAndRoundsTiesToEven) {
  for (uint16_t bits = 0; bits <= 0x7C00; ++bits) ASSERT_EQ(toHalf(fromHalf(bits)), bits);
  EXPECT_EQ(fromHalf(1), 0x1p-24F);
  EXPECT_EQ(fromHalf(toHalf(2049)), 2048);
  EXPECT_EQ(fromHalf(toHalf(-2051)), -2052);
  EXPECT_EQ(fromHalf(toHalf(65519)), largestHalf);
  EXPECT_TRUE(std::isinf(fromHalf(toHalf(65520))));
}

TEST(Table, KeepsNamesAsText) {
  const Table table{{"name", "ms"}, {{"=SUM(A1)", -1.5}, {"a,\"b\"|<i>", Json()}}};
  EXPECT_EQ(table.csv(), "name,ms\r\n'=SUM(A1),-1.5\r\n\"a,\"\"b\"\"|<i>\",\r\n");
  EXPECT_THAT(table.markdown(), HasSubstr("a,\"b\"\\|&#60;i&#62;"));
}

TEST(Text, FileNamesStayApartAndInsideTheirFolder) {
  EXPECT_EQ(safeFileName("爆発 1.5"), "爆発 1.5");
  EXPECT_THAT(safeFileName("../x"), testing::StartsWith("_._x~"));
  EXPECT_NE(safeFileName("a/b"), safeFileName("a:b"));
  EXPECT_NE(safeFileName("a/b"), safeFileName(safeFileName("a/b")));
  EXPECT_LT(safeFileName(std::string(900, 'x')).size(), 200);
  EXPECT_EQ(base64("fooba"), "Zm9vYmE=");
}

TEST(Picture, MeasuresAKnownDifference) {
  Picture dark(16, 16);
  Picture bright(16, 16);
  std::ranges::fill(dark.bytes, 100);
  std::ranges::fill(bright.bytes, 110);
  EXPECT_NEAR(psnr(dark, bright), 20 * std::log10(25.5), 1e-9);
  EXPECT_NEAR(ssim(dark, bright), (2 * 100 * 110 + 6.5025) / (100 * 100 + 110 * 110 + 6.5025),
              1e-6);
  EXPECT_EQ(psnr(dark, dark), 100);
  EXPECT_EQ(decodePng(encodePng(bright), "f"), bright);
  EXPECT_THAT(errorOf([&] { decodePng(encodePng(bright).substr(0, 50), "f.png"); }),
              HasSubstr("f.png"));
}

}  // namespace
}  // namespace pyro
