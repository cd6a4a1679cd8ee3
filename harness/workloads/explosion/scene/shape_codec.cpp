// Emitters and obstacles in JSON. Which keys they take depends on their `shape`.

#include "explosion/scene/codecs.hpp"
#include "scenario/codecs.hpp"

namespace pyro::explosion {
namespace {

using namespace codec;

// An empty one is not written.
Codec<std::vector<Waypoint>> waypointsCodec() {
  const Codec<Waypoint> waypoint = object<Waypoint>({
      required(key("time", &Waypoint::time, amountCodec(), "Seconds.")),
      required(key("center", &Waypoint::center, vectorCodec())),
  });
  Codec<std::vector<Waypoint>> path = checked(
      list(waypoint, 0, maxWaypoints), [](const Node& node, const std::vector<Waypoint>& all) {
        for (size_t i = 1; i < all.size(); ++i) {
          if (all[i].time > all[i - 1].time) continue;
          const Node late = node.item(i);
          late.member("time").refuse("a time after that of the key before it");
        }
      });
  path.write = [write = path.write](const std::vector<Waypoint>& all) {
    return all.empty() ? Json() : write(all);
  };
  return path;
}

std::vector<Key<Shape>> keysOfKind(ShapeKind kind) {
  const Codec<double> length = number(1e-6, 1e6);
  const auto center = key("center", &Shape::center, vectorCodec(), "Not needed with a path.");
  const auto radius = required(key("radius", &Shape::radius, length));
  const auto from = required(key("from", &Shape::from, vectorCodec()));
  const auto to = required(key("to", &Shape::to, vectorCodec()));
  switch (kind) {
    case ShapeKind::sphere:
      return {center, radius};
    case ShapeKind::box:
      return {center, required(key("size", &Shape::size, vectorOf<Vec3>(length)))};
    case ShapeKind::capsule:
    case ShapeKind::cone:
      return {from, to, radius};
    case ShapeKind::mesh:
      break;
  }
  return {required(key("file", &Shape::file, pathCodec(), "An .obj, .gltf or .glb file.")), center,
          key("scale", &Shape::scale, length, "Metres in a unit of the file."),
          key("rotation", &Shape::rotation, vectorCodec(), "Degrees about x, then y, then z."),
          key("thicken", &Shape::thicken, amountCodec(), "Metres added on every side.")};
}

void checkShape(const Node& node, const Shape& shape) {
  const bool needsCenter = shape.kind == ShapeKind::sphere || shape.kind == ShapeKind::box;
  if (needsCenter && shape.path.empty() && !node.has("center"))
    node.member("center").fail("this key is required, and missing");
  if (shape.kind == ShapeKind::cone && glm::distance(shape.from, shape.to) < 1e-6)
    node.member("to").refuse("the centre of the cone's base, apart from its tip at \"from\"");
  if (!shape.path.empty() && shape.velocity != Vec3(0))
    node.member("velocity")
        .fail("an obstacle moves by its path or by its velocity; give one of them");
}

// For a T with the keys `own`, whose shape `shapeOf` gives.
template <class T, class ShapeOf>
Codec<T> shapedCodec(const std::vector<Key<T>>& own, ShapeOf shapeOf) {
  const auto kindKey = key("shape", &Shape::kind, choice<ShapeKind>());
  std::vector<Codec<T>> kinds;
  JsonArray schemas;
  for (const std::string& name : choiceNames<ShapeKind>()) {
    std::vector<Key<Shape>> ofShape = keysOfKind(static_cast<ShapeKind>(kinds.size()));
    ofShape.insert(ofShape.begin(), kindKey);
    ofShape.push_back(key("path", &Shape::path, waypointsCodec(),
                          "Where its centre is at each time. Linear between them."));
    std::vector<Key<T>> keys;
    keys.reserve(ofShape.size() + own.size());
    for (const Key<Shape>& each : ofShape) {
      keys.push_back(
          {each.name,
           {[=](const Node& node, T& value) { each.codec.read(node, shapeOf(value)); },
            [=](const T& value) { return each.codec.write(shapeOf(value)); }, each.codec.schema},
           each.required});
    }
    keys.insert(keys.end(), own.begin(), own.end());
    schemas.push_back(kinds.emplace_back(object(keys)).schema);
    schemas.back()["properties"]["shape"] = JsonObject{{"const", name}};
  }
  return {
      [=](const Node& node, T& value) {
        Shape& shape = shapeOf(value);
        if (node.has("shape")) kindKey.codec.read(node.member("shape"), shape);
        kinds[static_cast<size_t>(shape.kind)].read(node, value);
        checkShape(node, shape);
      },
      [=](const T& value) { return kinds[static_cast<size_t>(shapeOf(value).kind)].write(value); },
      JsonObject{{"anyOf", schemas}}};
}

}  // namespace

Codec<Emitter> emitterCodec() {
  const Codec<Emitter> members = shapedCodec<Emitter>(
      {
          key("start", &Emitter::start, amountCodec(), "Seconds."),
          key("stop", &Emitter::stop, optional(number(0)), "Seconds. Without it, it never stops."),
          key("fuel", &Emitter::fuel, amountCodec()),
          key("oxygen", &Emitter::oxygen, amountCodec()),
          key("temperature", &Emitter::temperature, amountCodec()),
          key("density", &Emitter::density, amountCodec()),
          key("velocity", &Emitter::velocity, vectorCodec(), "That it gives the air."),
          key("noise", &Emitter::noise, number(0, 100), "Relative strength of the seeded noise."),
          key("seed", &Emitter::seed, integer()),
      },
      [](auto& emitter) -> auto& { return emitter.shape; });
  return checked(members, [](const Node& node, const Emitter& emitter) {
    if (emitter.stop && *emitter.stop < emitter.start) {
      node.member("stop").refuse("a time that is not before \"start\"");
    }
  });
}

Codec<Obstacle> obstacleCodec() {
  return shapedCodec<Obstacle>(
      {key("velocity", &Obstacle::velocity, vectorCodec(), "Metres a second.")},
      [](auto& obstacle) -> auto& { return obstacle; });
}

}  // namespace pyro::explosion
