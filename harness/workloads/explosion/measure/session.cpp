#include "explosion/measure/session.hpp"

#include "explosion/cases/expected_frame.hpp"
#include "explosion/cases/survey.hpp"
#include "explosion/measure/capture.hpp"

namespace pyro::explosion {
namespace {

class SimulationInstance : public TunableInstance {
 public:
  SimulationInstance(CaseBuilder& builder, const CaseSetup& subject)
      : state_(builder.commonState(subject)), simulation_(builder.simulation(subject)) {
    simulation_->rehearse(state_, builder.measure().steps);
  }

  void restore() override {
    simulation_->world().requireRoom();
    state_.restore(simulation_->world());
  }
  void recordFrame() override { simulation_->frame(); }
  int count() const override { return simulation_->world().lastSolve.iterations; }

  void retune(Tunings tunings) override { simulation_->world().launch.retune(std::move(tunings)); }
  void clearScratch() override {
    simulation_->world().clearScratch(simulation_->stream());
    simulation_->world().fillAirSlots();
  }
  void keepResults() override {
    kept_ = std::make_unique<ExpectedFrame>(*simulation_, gpu::Placement::device);
  }
  std::optional<std::string> differenceFromKept() override {
    // Another shape may order the arithmetic differently, which flips the limiter in a few cells.
    const double bound = simulation_->world().setup.settings.halfFields() ? 1e-3 : 1e-4;
    return kept_->faultOf(*simulation_, {bound, 60}, "the default's");
  }

 private:
  const Snapshot& state_;
  std::unique_ptr<Simulation> simulation_;
  std::unique_ptr<ExpectedFrame> kept_;
};

// A pool that is full would be so again, so the case is not retried.
Capture unlessFull(const std::function<Capture()>& capture) {
  try {
    return capture();
  } catch (const PoolFull& error) {
    return {.status = Status::failed, .reason = error.what()};
  }
}

class ExplosionSession : public TunableSession {
 public:
  ExplosionSession(gpu::Device& device, const Scenario& scenario, std::string filter)
      : scenario_(scenario), filter_(std::move(filter)), builder_(device, scenario.measure) {}

  void useProfile(std::optional<Profile> profile) override {
    builder_.setProfile(std::move(profile));
  }
  std::optional<std::string> whyBusy(const Case& subject) override {
    return builder_.whyBusy(setupOf(subject, scenario_));
  }
  std::unique_ptr<Instance> build(const Case& subject) override {
    return std::make_unique<SimulationInstance>(builder_, setupOf(subject, scenario_));
  }
  Capture capture(const Case& subject, const Path& folder, bool alone) override {
    return unlessFull(
        [&] { return capturer().capture(setupOf(subject, scenario_), folder, alone); });
  }
  Capture assess(const Case& subject, Assessment depth) override {
    return unlessFull([&] { return capturer().assess(setupOf(subject, scenario_), depth); });
  }
  std::vector<KernelUse> kernelsOf(const Case& subject) override {
    return explosion::kernelsOf(builder_.device(), setupOf(subject, scenario_).setup);
  }

 private:
  // A process that only times has no need of it.
  Capturer& capturer() {
    return capturer_ ? *capturer_ : capturer_.emplace(builder_, scenario_, filter_);
  }

  const Scenario& scenario_;
  std::string filter_;
  CaseBuilder builder_;
  std::optional<Capturer> capturer_;
};

}  // namespace

std::unique_ptr<Session> openSession(gpu::Device& device, const Scenario& scenario,
                                     const std::string& filter) {
  return std::make_unique<ExplosionSession>(device, scenario, filter);
}

}  // namespace pyro::explosion
