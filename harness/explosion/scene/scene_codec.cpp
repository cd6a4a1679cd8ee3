#include <glm/geometric.hpp>

#include "base/text.hpp"
#include "explosion/scene/codecs.hpp"

namespace pyro::explosion {
namespace {

using namespace codec;

Codec<double> amount() {
  return number(0, 1e6);
}

Codec<double> length() {
  return number(1e-6, 1e6);
}

Codec<Vec3> vector() {
  return vectorOf<Vec3>(number(-1e6, 1e6));
}

Codec<Air> airCodec() {
  return object<Air>({
      key("fuel", &Air::fuel, amount()),
      key("oxygen", &Air::oxygen, amount()),
      key("temperature", &Air::temperature, amount(), "Kelvin above the ambient 293 K."),
      key("density", &Air::density, amount(), "Soot."),
      key("velocity", &Air::velocity, vector(), "Metres a second."),
  });
}

Codec<Combustion> combustionCodec() {
  return object<Combustion>({
      key("ignition", &Combustion::ignition, amount(), "Temperature above which fuel burns."),
      key("burn_rate", &Combustion::burnRate, amount(), "Per second."),
      key("oxygen_use", &Combustion::oxygenUse, amount(), "Oxygen used by a unit of fuel."),
      key("heat", &Combustion::heat, amount(), "Kelvin gained from a unit of fuel."),
      key("smoke", &Combustion::smoke, amount(), "Soot made by a unit of fuel."),
      key("cooling", &Combustion::cooling, amount(), "Per second."),
      key("expansion", &Combustion::expansion, amount(), "Volume gained from a unit of fuel."),
  });
}

Codec<Forces> forcesCodec() {
  return object<Forces>({
      key("buoyancy", &Forces::buoyancy, number(-1e6, 1e6), "Upward acceleration per kelvin."),
      key("weight", &Forces::weight, number(-1e6, 1e6), "Downward acceleration per unit of soot."),
      key("vorticity", &Forces::vorticity, amount(), "Strength of vorticity confinement."),
  });
}

Codec<Emitter> emitterCodec() {
  const Codec<Emitter> members = object<Emitter>({
      key("shape", &Emitter::shape, choice<EmitterShape>()),
      required(key("center", &Emitter::center, vector())),
      required(key("radius", &Emitter::radius, length())),
      key("start", &Emitter::start, amount(), "Seconds."),
      key("stop", &Emitter::stop, optional(number(0)), "Seconds. Without it, it never stops."),
      key("fuel", &Emitter::fuel, amount()),
      key("oxygen", &Emitter::oxygen, amount()),
      key("temperature", &Emitter::temperature, amount()),
      key("density", &Emitter::density, amount()),
      key("velocity", &Emitter::velocity, vector()),
      key("noise", &Emitter::noise, number(0, 100), "Relative strength of the seeded noise."),
      key("seed", &Emitter::seed, integer()),
  });
  return checked(members, [](const Node& node, const Emitter& emitter) {
    if (emitter.stop && *emitter.stop < emitter.start) {
      node.member("stop").refuse("a time that is not before \"start\"");
    }
  });
}

Codec<Obstacle> obstacleCodec() {
  const auto shape = key("shape", &Obstacle::shape, choice<ObstacleShape>());
  const auto center = required(key("center", &Obstacle::center, vector()));
  const auto radius = required(key("radius", &Obstacle::radius, length()));
  const auto size = required(key("size", &Obstacle::size, vectorOf<Vec3>(length())));
  const auto from = required(key("from", &Obstacle::from, vector()));
  const auto to = required(key("to", &Obstacle::to, vector()));
  const auto velocity = key("velocity", &Obstacle::velocity, vector(), "Metres a second.");
  // In the order of ObstacleShape.
  const std::vector<Codec<Obstacle>> shapes{object<Obstacle>({shape, center, radius, velocity}),
                                            object<Obstacle>({shape, center, size, velocity}),
                                            object<Obstacle>({shape, from, to, radius, velocity})};
  JsonArray schemas;
  for (const std::string& name : choiceNames<ObstacleShape>()) {
    Json schema = shapes[schemas.size()].schema;
    schema["properties"]["shape"] = JsonObject{{"const", name}};
    schemas.push_back(schema);
  }
  return {[=](const Node& node, Obstacle& obstacle) {
            if (node.has("shape")) shape.codec.read(node.member("shape"), obstacle);
            shapes[static_cast<size_t>(obstacle.shape)].read(node, obstacle);
          },
          [=](const Obstacle& obstacle) {
            return shapes[static_cast<size_t>(obstacle.shape)].write(obstacle);
          },
          JsonObject{{"anyOf", schemas}}};
}

Codec<Light> lightCodec() {
  const auto direction = checked(vector(), [](const Node& node, const Vec3& value) {
    if (glm::length(value) < 1e-9) node.refuse("a direction that is not zero");
  });
  return object<Light>({
      key("direction", &Light::direction, direction, "The way the light travels."),
      key("intensity", &Light::intensity, amount()),
      key("ambient", &Light::ambient, amount()),
  });
}

Codec<Camera> cameraCodec() {
  return object<Camera>({
      key("position", &Camera::position, optional(vector()), "By default in front of the box."),
      key("target", &Camera::target, optional(vector()), "By default the centre of the box."),
      key("fov", &Camera::fov, numberBetween(0, 180), "Vertical field of view in degrees."),
  });
}

Codec<Walls> makeWallsCodec() {
  const Codec<std::vector<size_t>> faces = list(oneOf({"x-", "x+", "y-", "y+", "z-", "z+"}));
  const Codec<size_t> word = oneOf({"none", "all"});
  return {[=](const Node& node, Walls& walls) {
            walls = Walls::none();
            if (const auto* text = node.value().get_ptr<const std::string*>()) {
              const std::string lower = lowercase(trimmed(*text));
              if (lower == "all") walls = Walls::all();
              if (lower == "all" || lower == "none") return;
              node.refuse(R"("all", "none" or a list of faces such as ["y-", "x+"])");
            }
            for (const size_t face : faces.decode(node)) walls.faces |= 1U << face;
          },
          [=](const Walls& walls) {
            std::vector<size_t> closed;
            for (int face = 0; face < faceCount; ++face) {
              if (walls.has(face)) closed.push_back(static_cast<size_t>(face));
            }
            return faces.write(closed);
          },
          eitherSchema(faces.schema, word.schema)};
}

}  // namespace

const Codec<Walls>& wallsCodec() {
  static const Codec<Walls> walls = makeWallsCodec();
  return walls;
}

Walls parseWalls(const std::string& text) {
  const std::string word = lowercase(trimmed(text));
  const Json value = word == "all" || word == "none" ? Json(word) : Json(split(text, ','));
  const std::string source = "walls " + text;
  return wallsCodec().decode(Node(value, source));
}

const Codec<Scene>& sceneCodec() {
  static const Codec<Scene> scene = object<Scene>({
      key("width", &Scene::width, number(1e-3, 1e5), "Metres along x. Cells are cubes."),
      key("dt", &Scene::dt, number(1e-6, 100), "Seconds a step."),
      key("walls", &Scene::walls, wallsCodec(), "Closed faces of the box. The others are open."),
      key("initial", &Scene::initial, airCodec(), "The air at step 0, and the air that flows in."),
      key("combustion", &Scene::combustion, combustionCodec()),
      key("forces", &Scene::forces, forcesCodec()),
      key("emitters", &Scene::emitters, list(emitterCodec(), 0, maxEmitters)),
      key("obstacles", &Scene::obstacles, list(obstacleCodec(), 0, maxObstacles)),
      key("light", &Scene::light, lightCodec()),
      key("camera", &Scene::camera, cameraCodec()),
  });
  return scene;
}

const Codec<RenderSettings>& renderCodec() {
  static const Codec<RenderSettings> render = object<RenderSettings>({
      key("absorption", &RenderSettings::absorption, amount(), "Per metre and unit of soot."),
      key("scattering", &RenderSettings::scattering, amount(), "Per metre and unit of soot."),
      key("exposure", &RenderSettings::exposure, amount()),
      key("samples_per_cell", &RenderSettings::samplesPerCell, number(0.01, 16),
          "Samples along a view ray."),
      key("shadow_steps", &RenderSettings::shadowSteps, integer(1, 4096),
          "Samples along a shadow ray."),
      key("blur", &RenderSettings::blur, amount(),
          "Standard deviation of the shadow's blur, in metres."),
  });
  return render;
}

}  // namespace pyro::explosion
