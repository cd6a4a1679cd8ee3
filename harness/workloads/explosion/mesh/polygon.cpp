#include "explosion/mesh/polygon.hpp"

#include <GL/glu.h>
#include <glm/geometric.hpp>
#include <glm/gtc/type_ptr.hpp>

#include <deque>
#include <memory>

namespace pyro::explosion {
namespace {

// What GLU's tessellator hands back. It is plain geometry, and needs no OpenGL context.
struct Tessellation {
  std::deque<glm::dvec3> points;    // the corners, and any crossings of the edges
  std::vector<glm::dvec3> corners;  // three for each triangle
};

void takeCorner(void* point, void* tessellation) {
  static_cast<Tessellation*>(tessellation)->corners.push_back(*static_cast<glm::dvec3*>(point));
}

void addCrossing(const double* place, void** /*ends*/, float* /*weights*/, void** point,
                 void* tessellation) {
  *point = &static_cast<Tessellation*>(tessellation)->points.emplace_back(glm::make_vec3(place));
}

// With a callback for edges, GLU gives separate triangles and no strips or fans.
void ignoreEdge(GLboolean /*onBoundary*/) {}

void tessellate(std::span<const glm::dvec3> corners, std::vector<Triangle>& triangles) {
  const std::unique_ptr<GLUtesselator, decltype(&gluDeleteTess)> glu(gluNewTess(), gluDeleteTess);
  gluTessCallback(glu.get(), GLU_TESS_VERTEX_DATA, reinterpret_cast<_GLUfuncptr>(takeCorner));
  gluTessCallback(glu.get(), GLU_TESS_COMBINE_DATA, reinterpret_cast<_GLUfuncptr>(addCrossing));
  gluTessCallback(glu.get(), GLU_TESS_EDGE_FLAG, reinterpret_cast<_GLUfuncptr>(ignoreEdge));
  Tessellation result;
  gluTessBeginPolygon(glu.get(), &result);
  gluTessBeginContour(glu.get());
  for (const glm::dvec3& corner : corners) {
    glm::dvec3& kept = result.points.emplace_back(corner);
    gluTessVertex(glu.get(), glm::value_ptr(kept), &kept);
  }
  gluTessEndContour(glu.get());
  gluTessEndPolygon(glu.get());
  for (size_t i = 2; i < result.corners.size(); i += 3)
    triangles.push_back({result.corners[i - 2], result.corners[i - 1], result.corners[i]});
}

glm::dvec3 normalOf(const Triangle& triangle) {
  return glm::cross(triangle[1] - triangle[0], triangle[2] - triangle[0]);
}

// Modelling tools cut a bent quad along its shorter diagonal, unless that folds it over.
std::array<Triangle, 2> halvesOfQuad(std::span<const glm::dvec3> quad) {
  std::array<Triangle, 2> shorter{{{quad[0], quad[1], quad[2]}, {quad[0], quad[2], quad[3]}}};
  std::array<Triangle, 2> longer{{{quad[0], quad[1], quad[3]}, {quad[1], quad[2], quad[3]}}};
  if (glm::distance(quad[0], quad[2]) >= glm::distance(quad[1], quad[3]))
    std::swap(shorter, longer);
  return glm::dot(normalOf(shorter[0]), normalOf(shorter[1])) >= 0 ? shorter : longer;
}

}  // namespace

void addTrianglesOfPolygon(std::span<const glm::dvec3> corners, std::vector<Triangle>& triangles) {
  if (corners.size() == 3) triangles.push_back({corners[0], corners[1], corners[2]});
  if (corners.size() == 4) std::ranges::copy(halvesOfQuad(corners), std::back_inserter(triangles));
  if (corners.size() > 4) tessellate(corners, triangles);
}

}  // namespace pyro::explosion
