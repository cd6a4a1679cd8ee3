#include "report/page.hpp"

#include <cmath>
#include <map>

#include "base/embedded.hpp"
#include "base/text.hpp"

namespace pyro {
namespace {

std::string_view asset(std::string_view name) {
  return std::ranges::find(embeddedReportAssets(), name, &EmbeddedFile::name)->bytes;
}

// `page` with each {{name}} replaced. What is put in is not searched again.
std::string filled(std::string_view page, const std::map<std::string_view, std::string>& parts) {
  std::string text;
  for (size_t open = page.find("{{"); open != std::string_view::npos; open = page.find("{{")) {
    const size_t close = page.find("}}", open);
    const std::string_view name = page.substr(open + 2, close - open - 2);
    text.append(page.substr(0, open)).append(parts.contains(name) ? parts.at(name) : asset(name));
    page.remove_prefix(close + 2);
  }
  return text.append(page);
}

Json toSixDigits(std::optional<double> value) {
  if (!value || *value <= 0) return value;
  const double scale = std::pow(10, 5 - std::floor(std::log10(*value)));
  return std::round(*value * scale) / scale;
}

}  // namespace

std::string htmlPage(const std::string& title, const Json& data, const Json& pictures) {
  // With no "<" in the data, no name can end the script element or open a comment.
  return filled(asset("page.html"), {{"title", escapeXml(title)},
                                     {"data", replaceAll(oneLine(data), "<", "\\u003c")},
                                     {"pictures", oneLine(pictures)}});
}

Json sectionJson(const Section& section) {
  return JsonObject{{"title", section.title},
                    {"explanation", section.explanation},
                    {"table", section.table.json()}};
}

Json figureJson(const std::optional<Figure>& figure) {
  if (!figure) return {};
  return JsonArray{toSixDigits(figure->value), toSixDigits(figure->low), toSixDigits(figure->high)};
}

}  // namespace pyro
