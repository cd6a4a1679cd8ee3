#include <glm/geometric.hpp>

#include "base/text.hpp"
#include "explosion/scene/codecs.hpp"
#include "scenario/codecs.hpp"

namespace pyro::explosion {
namespace {

using namespace codec;

// Null stands for an empty path.
Codec<std::string> pathOrNothing() {
  const auto path = optional(pathCodec());
  return {[=](const Node& node, std::string& text) { text = path.decode(node).value_or(""); },
          [](const std::string& text) { return text.empty() ? Json() : Json(text); }, path.schema};
}

Codec<Air> airCodec() {
  return object<Air>({
      key("fuel", &Air::fuel, amountCodec()),
      key("oxygen", &Air::oxygen, amountCodec()),
      key("temperature", &Air::temperature, amountCodec(), "Kelvin above the ambient 293 K."),
      key("density", &Air::density, amountCodec(), "Soot."),
      key("velocity", &Air::velocity, vectorCodec(), "Metres a second."),
      key("from", &Air::from, pathOrNothing(),
          "A run's folder of .npy fields, or a .vdb file, to start from."),
      key("offset", &Air::offset, vectorCodec(),
          "Where in the box the origin of that .vdb file goes."),
      key("z_up", &Air::zUp, flag(), "Whether z is up in that .vdb file, as in Blender's."),
      key("temperature_scale", &Air::temperatureScale, amountCodec(),
          "Kelvin in a unit of those fields."),
      key("velocity_scale", &Air::velocityScale, amountCodec(),
          "Metres a second in a unit of those fields."),
  });
}

Codec<Combustion> combustionCodec() {
  return object<Combustion>({
      key("ignition", &Combustion::ignition, amountCodec(), "Temperature above which fuel burns."),
      key("burn_rate", &Combustion::burnRate, amountCodec(), "Per second."),
      key("oxygen_use", &Combustion::oxygenUse, amountCodec(), "Oxygen used by a unit of fuel."),
      key("heat", &Combustion::heat, amountCodec(), "Kelvin gained from a unit of fuel."),
      key("smoke", &Combustion::smoke, amountCodec(), "Soot made by a unit of fuel."),
      key("cooling", &Combustion::cooling, amountCodec(), "Per second."),
      key("expansion", &Combustion::expansion, amountCodec(), "Volume gained from a unit of fuel."),
      key("dissipation", &Combustion::dissipation, amountCodec(),
          "The rate at which soot is lost, per second."),
  });
}

Codec<Forces> forcesCodec() {
  return object<Forces>({
      key("buoyancy", &Forces::buoyancy, number(-1e6, 1e6), "Upward acceleration per kelvin."),
      key("weight", &Forces::weight, number(-1e6, 1e6), "Downward acceleration per unit of soot."),
      key("vorticity", &Forces::vorticity, amountCodec(), "Strength of vorticity confinement."),
      key("wind", &Forces::wind, vectorCodec(), "Metres a second. It acts through the drag."),
      key("drag", &Forces::drag, amountCodec(),
          "The rate at which the air takes on the wind, per second."),
  });
}

Codec<Light> lightCodec() {
  const auto direction = checked(vectorCodec(), [](const Node& node, const Vec3& value) {
    if (glm::length(value) < 1e-9) node.refuse("a direction that is not zero");
  });
  return object<Light>({
      key("direction", &Light::direction, direction, "The way the light travels."),
      key("intensity", &Light::intensity, amountCodec()),
      key("ambient", &Light::ambient, amountCodec()),
  });
}

Codec<Camera> cameraCodec() {
  return object<Camera>({
      key("position", &Camera::position, optional(vectorCodec()),
          "By default in front of the box."),
      key("target", &Camera::target, optional(vectorCodec()), "By default the centre of the box."),
      key("fov", &Camera::fov, numberBetween(0, 180), "Vertical field of view in degrees."),
  });
}

void checkMeshCount(const Node& node, const Scene& scene) {
  const auto isMesh = [](const Shape* each) { return each->kind == ShapeKind::mesh; };
  if (static_cast<size_t>(std::ranges::count_if(scene.shapes(), isMesh)) > maxMeshes)
    node.fail("it has over " + std::to_string(maxMeshes) + " meshes, which is the limit");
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
  static const Codec<Scene> scene = checked(
      object<Scene>({
          key("width", &Scene::width, number(1e-3, 1e5), "Metres along x. Cells are cubes."),
          key("dt", &Scene::dt, number(1e-6, 100), "Seconds a step."),
          key("walls", &Scene::walls, wallsCodec(),
              "Closed faces of the box. The others are open."),
          key("initial", &Scene::initial, airCodec(),
              "The air at step 0, and the air that flows in."),
          key("combustion", &Scene::combustion, combustionCodec()),
          key("forces", &Scene::forces, forcesCodec()),
          key("emitters", &Scene::emitters, list(emitterCodec(), 0, maxEmitters)),
          key("obstacles", &Scene::obstacles, list(obstacleCodec(), 0, maxObstacles)),
          key("light", &Scene::light, lightCodec()),
          key("camera", &Scene::camera, cameraCodec()),
      }),
      checkMeshCount);
  return scene;
}

const Codec<RenderSettings>& renderCodec() {
  static const Codec<RenderSettings> render = object<RenderSettings>({
      key("absorption", &RenderSettings::absorption, amountCodec(), "Per metre and unit of soot."),
      key("scattering", &RenderSettings::scattering, amountCodec(), "Per metre and unit of soot."),
      key("exposure", &RenderSettings::exposure, amountCodec()),
      key("samples_per_cell", &RenderSettings::samplesPerCell, number(0.01, 16),
          "Samples along a view ray."),
      key("shadow_steps", &RenderSettings::shadowSteps, integer(1, 4096),
          "Samples along a shadow ray."),
      key("blur", &RenderSettings::blur, amountCodec(),
          "Standard deviation of the shadow's blur, in metres."),
      key("tone_map", &RenderSettings::toneMap, choice<ToneMap>(),
          "filmic keeps the structure of the brightest fire."),
      key("dither", &RenderSettings::dither, optional(flag()),
          "Noise of one level against bands. By default, with filmic."),
      key("ground", &RenderSettings::ground, flag(),
          "A plane at y = 0 that takes the shadow and the fire's light."),
  });
  return render;
}

}  // namespace pyro::explosion
