#pragma once

#include <functional>
#include <map>
#include <set>

#include "explosion/pressure/solver.hpp"
#include "explosion/world/fields.hpp"

namespace pyro::explosion {

// What a simulation makes besides the fields.
enum class Output { none, frame, frameAndRadiance };

using FieldNames = std::set<std::string, std::less<>>;

// All that an engine would keep on the device. Fields go by their names in allFields().
class Resources {
 public:
  // Of the scratch fields, it has those that the frame's passes write.
  Resources(gpu::Arena& arena, const Setup& chosen, Output wanted, const FieldNames& written);
  Resources(const Resources&) = delete;
  Resources& operator=(const Resources&) = delete;

  bool has(std::string_view field) const;
  Grid extent(std::string_view field) const { return fieldNamed(field).extent(setup); }
  // What a pass must move to read it, or to write it.
  uint64_t bytes(std::string_view field) const;
  frame::Binding binding(std::string_view field,
                         frame::Filter filter = frame::Filter::linear) const;
  // Each is for the fields that are stored so.
  const frame::Image& image(std::string_view field) const { return stored_.at(field).image; }
  const frame::Buffer& buffer(std::string_view field) const { return stored_.at(field).buffer; }
  const Array& array(std::string_view field) const;
  // Makes the other image of a pair the field's. Any other field stays as it is.
  void flip(std::string_view field);
  // All but the state, the solids and the lookup tables.
  void clearScratch(gpu::Stream& stream) const;

  // Null for a field that is dense, or lies in levels.
  const BlockPool* poolOf(std::string_view field) const;
  BlockPool* poolOf(std::string_view field);
  // The table by which the field was last written.
  const frame::Buffer& tableOf(std::string_view field) const { return stored_.at(field).table; }
  // For a field that is about to be written whole.
  void moveToLatestTable(std::string_view field);
  // Lets a kernel read the field through its table, if it has one.
  void bindAsSource(std::string_view field, Launch& dispatch) const;
  // Lets a kernel read the velocity, if that is adaptive.
  void bindFlow(Launch& dispatch) const;
  // The meshes, and the lamps and the map of the smoke if there is a picture.
  void bindSurroundings(Launch& dispatch) const;

  Setup setup;
  Setup velocitySetup = setup.ofVelocity();
  Output output;
  frame::Buffer scene;
  frame::Buffer velocityScene;
  frame::Image meshes;
  Domain domain;
  // Only for an adaptive velocity.
  std::optional<FlowLevels> levels;
  PressureSolver solver;
  // Only with `solid_contents`.
  std::optional<Reduction> weights;

 protected:
  struct Stored {
    frame::Image image;
    frame::Image other;
    frame::Buffer buffer;
    frame::Buffer table;
  };

  void allocate(const Field& field);
  // The pool whose atlas holds the field's images, of either kind.
  const BlockPool* atlasOf(const Field& field) const;

  gpu::Arena& arena_;
  std::map<Field::On, BlockPool> pools_;
  std::map<std::string_view, Stored> stored_;
};

// What a pass works on.
class World : public Resources {
 public:
  World(gpu::Arena& arena, const Setup& chosen, Output wanted, const FieldNames& written,
        Launcher launcher)
      : Resources(arena, chosen, wanted, written), launch(std::move(launcher)) {}

  // Gives the kernels the scene as this setup has it, for the step in hand.
  void showScene(const Setup& shown);
  // Once in each step, if anything moves along a path.
  void followPaths();

  // The steps that are over, as the scenario counts them.
  int wholeSteps() const { return step / setup.settings.substeps; }
  // The time at which the step being computed ends, or that the finished state has.
  double time() const { return step * setup.scene.dt; }
  bool isActive(const Emitter& emitter) const {
    return emits_ && emitter.emitsAfter(step - 1, setup.scene.dt);
  }
  // For a pass over a grid of this size.
  kernels::StepParams stepParams(Grid size) const;
  // Runs `work`, and then flips back the pairs of images that it has flipped.
  void tryWithoutEmitters(const std::function<void()>& work);

  // Runs `work` in a scene whose step takes no time, so that no force acts and nothing burns.
  void withoutTime(const std::function<void()>& work);

  // A field's channels as floats, with x varying fastest. Both wait for the device. A field
  // in levels is a stack; see LevelShape.
  std::vector<float> read(const Field& field) const;
  // A field in blocks keeps those that it has, and loses the values outside them.
  void write(const Field& field, const std::vector<float>& values);

  // Gives the wanted blocks their slots, after a kernel has written the pool's needs. Unless the
  // step is rehearsed, it waits for the device, and grows the pool if they do not fit.
  void placeBlocks(BlockPool& pool);
  // The same for the levels of an adaptive velocity. With `wanted`, which has the size of their
  // table, the host writes the needs.
  void placeLevels();
  void placeLevels(const Mask& wanted);
  // Fills the pads of a field in levels, after its cells have been written.
  void pad(std::string_view field) const;
  // Writes a channel of the velocity, or the pressure or the rhs, at all the cells of level 0.
  void flatten(const Field& field, int channel, const frame::Image& target) const;
  // As read(), but a field in levels comes at all the cells of level 0.
  std::vector<float> readFlat(const Field& field) const;
  // Fails if a pool has ever lacked room. Waits for the device.
  void requireRoom() const;
  // Fills the slot that stands for all the inactive blocks.
  void fillAirSlots();

  Launcher launch;
  int step = 0;               // it counts substeps, and the setup has their dt
  uint32_t roundingSeed = 0;  // of the pass in hand
  SolveResult lastSolve;
  // The steps that have run once are about to run again, and their pools are large enough.
  bool isRehearsed = false;
  uint64_t grownBytes = 0;
  // Called when the scalars' blocks are chosen, and before the scalars move into them.
  std::function<void()> beforeAdvection;

 private:
  void grow(BlockPool& pool, int wanted);
  void growImages(const BlockPool& pool, std::vector<const Field*> fields);
  void requireRoomIn(const BlockPool& pool) const;
  // Visits each stored cell of a stack, with its texel in the field's atlas.
  void forEachTexel(const Field& field, const std::function<void(size_t, size_t)>& visit) const;
  std::vector<float> readLevels(const Field& field) const;
  void writeLevels(const Field& field, const std::vector<float>& values);

  bool emits_ = true;
  bool hasPaths_ = setup.scene.hasPaths();
  int shownStep_ = 0;
};

// Both are for images of four channels.  A copy covers the cells that the two have in common.
void copyField(const Launcher& launch, const frame::Image& source, const frame::Image& target);
void fillField(const Launcher& launch, const frame::Image& target, glm::vec4 value, Grid size);

}  // namespace pyro::explosion
