#include "explosion/mesh/obj.hpp"

#include <tiny_obj_loader.h>

#include <sstream>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "explosion/mesh/polygon.hpp"

namespace pyro::explosion {
namespace {

struct ObjContents {
  std::vector<glm::dvec3> points;
  // Each corner is an index into the points, which is not checked yet.
  std::vector<std::vector<int64_t>> faces;
};

// The library would read "nan" and "inf" as 0, and a comment after a face as one more corner. Nor
// does it know that a backslash continues a vertex or a face on the next line.
std::string checkedLines(const std::string& text, const std::string& source) {
  std::string checked;
  std::string line;
  for (const std::string& part : split(text, '\n')) {
    line += trimmed(std::string_view(part).substr(0, part.find('#')));
    if (line.ends_with('\\') && (line.starts_with('v') || line.starts_with('f'))) {
      line.back() = ' ';
      continue;
    }
    if (line.starts_with("v ") && line.find_first_of("nN") != std::string::npos)
      throw InputError("{}: a vertex is NaN or infinite", source);
    checked += std::exchange(line, "") + "\n";
  }
  return checked + line;
}

// The library's usual reader cuts concave faces up wrongly, and loses count at 256 corners. Its
// callbacks give each face whole.
ObjContents parseObj(const std::string& text) {
  tinyobj::callback_t callbacks;
  callbacks.vertex_cb = [](void* contents, float x, float y, float z, float /*w*/) {
    static_cast<ObjContents*>(contents)->points.emplace_back(x, y, z);
  };
  callbacks.index_cb = [](void* owner, tinyobj::index_t* corners, int count) {
    ObjContents& contents = *static_cast<ObjContents*>(owner);
    std::vector<int64_t>& face = contents.faces.emplace_back();
    // An index counts from 1, and a negative one counts back from the latest point.
    for (const tinyobj::index_t& corner : std::span(corners, static_cast<size_t>(count)))
      face.push_back(corner.vertex_index +
                     (corner.vertex_index < 0 ? std::ssize(contents.points) : -1));
  };
  ObjContents contents;
  std::istringstream stream(text);
  tinyobj::LoadObjWithCallback(stream, callbacks, &contents);
  return contents;
}

}  // namespace

std::vector<Triangle> trianglesOfObj(std::string_view bytes, const std::string& source) {
  const std::string text = editedText(bytes, source);
  const auto [points, faces] = parseObj(checkedLines(text, source));
  if (!text.ends_with('\n') && !faces.empty() && faces.back().size() < 3)
    throw InputError("{}: a face has under three corners; is it cut off?", source);

  std::vector<Triangle> triangles;
  std::vector<glm::dvec3> corners;
  for (const std::vector<int64_t>& face : faces) {
    corners.clear();
    for (const int64_t index : face) {
      if (index < 0 || index >= std::ssize(points))
        throw InputError("{}: a face names a vertex that the file lacks; is it cut off?", source);
      const glm::dvec3& corner = corners.emplace_back(points[static_cast<size_t>(index)]);
      if (!std::isfinite(corner.x + corner.y + corner.z))
        throw InputError("{}: a vertex is NaN or infinite", source);
    }
    addTrianglesOfPolygon(corners, triangles);
    if (triangles.size() > maxTriangles) break;
  }
  return triangles;
}

}  // namespace pyro::explosion
