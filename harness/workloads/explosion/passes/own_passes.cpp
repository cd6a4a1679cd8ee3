#include "explosion/passes/own_passes.hpp"

#include <set>

#include "base/error.hpp"
#include "base/text.hpp"

namespace pyro::explosion {
namespace {

using Plan = std::vector<PlannedPass>;

const OwnPass& ownPassNamed(const Setup& setup, const std::string& name) {
  const auto found = std::ranges::find(setup.passes, name, &OwnPass::name);
  if (found != setup.passes.end()) return *found;
  std::vector<std::string> names(setup.passes.size());
  std::ranges::transform(setup.passes, names.begin(), &OwnPass::name);
  throw InputError("`use` names {}, which is none of the scenario's `passes`{}", name,
                   suggestion(name, names));
}

// Tells the planned passes that do some of the work of these built-in ones.
auto doesWorkOf(const std::vector<std::string>& builtIns) {
  std::vector<std::string> operations;
  for (const std::string& name : builtIns)
    std::ranges::copy(operationsOf(name), std::back_inserter(operations));
  return [=](const PlannedPass& each) {
    return std::ranges::find_first_of(each.operations, operations) != each.operations.end();
  };
}

// It runs in the stage, and with the push constants, of its `model`.
Pass passLike(const Pass& model, const OwnPass& own) {
  Pass pass{.name = own.name,
            .stage = model.stage,
            .replaces = own.replaces,
            .writes = own.writes,
            .kernel = {.name = own.name, .isUsers = true},
            .params = model.params};
  for (const std::string& field : own.reads) pass.reads.emplace_back(field.c_str());
  return pass;
}

// Whether the field matters after the passes before `rest`.
bool isNeeded(const std::string& name, Plan::const_iterator rest, Plan::const_iterator end) {
  const Field& field = fieldNamed(name);
  return field.role != Field::Role::scratch || std::any_of(rest, end, [&](const PlannedPass& each) {
           return each.pass->readsField(name);
         });
}

std::string passesOf(const Plan& plan) {
  std::vector<std::string> names;
  for (const PlannedPass& planned : plan) names.push_back(planned.pass->name);
  return join(names);
}

void insertReplacing(const OwnPass& own, Plan& plan) {
  const auto isReplaced = doesWorkOf(own.replaces);
  const auto first = std::ranges::find_if(plan, isReplaced);
  const auto end = std::find_if_not(first, plan.end(), isReplaced);
  if (first == end)
    throw InputError("the pass {} replaces {}, which this frame does not have; it has {}", own.name,
                     join(own.replaces), passesOf(plan));
  if (std::any_of(end, plan.end(), isReplaced))
    throw InputError("the pass {} replaces passes that are not consecutive: {} lies between them",
                     own.name, end->pass->name);

  Pass pass = passLike(*(end - 1)->pass, own);
  std::vector<std::string> operations;
  std::set<std::string> written;
  for (auto each = first; each != end; ++each) {
    const Pass& replaced = *each->pass;
    if (replaced.kernel.isUsers)
      throw InputError("the passes {} and {} replace the same pass", replaced.name, own.name);
    if (replaced.record || replaced.stage != pass.stage) {
      throw InputError("the pass {} cannot replace {}, which {}", own.name, replaced.name,
                       replaced.record ? "takes several dispatches; edit its kernels with `shaders`"
                                       : "is timed in another stage than the rest");
    }
    operations.push_back(replaced.name);
    written.insert(replaced.writes.begin(), replaced.writes.end());
  }
  for (const std::string& field : own.writes) {
    if (!written.contains(field))
      throw InputError("the pass {} writes {}, which none of the passes that it replaces does",
                       own.name, field);
  }
  for (const std::string& field : written) {
    if (pass.writesField(field) || !isNeeded(field, end, plan.end())) continue;
    // A channel is written, and checked, with the field that it lies in.
    if (fieldNamed(field).storage != Field::Storage::lastChannel)
      throw InputError(
          "the pass {} must have {} in its `writes`, as the passes that it replaces do", own.name,
          field);
    pass.writes.push_back(field);
  }
  plan.insert(plan.erase(first, end), {std::make_shared<Pass>(std::move(pass)), operations});
}

void insertAdded(const OwnPass& own, const std::string& after, Plan& plan) {
  const auto anchor = std::find_if(plan.rbegin(), plan.rend(), doesWorkOf({after}));
  if (anchor == plan.rend())
    throw InputError("the pass {} comes after {}, which this frame does not have; it has {}",
                     own.name, after, passesOf(plan));
  Pass pass = passLike(*anchor->pass, own);
  for (const std::string& field : own.writes) {
    if ((fieldNamed(field).role == Field::Role::picture) == (pass.stage == stage::simulate))
      throw InputError("the pass {} cannot write {} in the stage {}", own.name, field, pass.stage);
  }
  // Behind those that were added there before it.
  const auto place = std::find_if(anchor.base(), plan.end(),
                                  [](const PlannedPass& each) { return !each.operations.empty(); });
  plan.insert(place, {std::make_shared<Pass>(std::move(pass)), {}});
}

void checkUseOfFaces(const PlannedPass& planned, const Settings& settings) {
  const Pass& pass = *planned.pass;
  if (!fieldNamed("face_velocity").isStateWith(settings) &&
      (pass.readsField("face_velocity") || pass.writesField("face_velocity")))
    throw InputError(
        "the pass {} takes face_velocity, which needs velocity_layout staggered or advection "
        "conservative",
        pass.name);
  if (settings.isStaggered() && planned.operations.empty() && pass.writesField("velocity"))
    throw InputError(
        "the pass {} writes velocity, which a staggered layout derives from face_velocity; write "
        "that instead",
        pass.name);
}

void checkUseOfLevels(const Pass& pass, const Settings& settings) {
  for (const Field& field : allFields()) {
    if (!pass.readsField(field.name) && !pass.writesField(field.name)) continue;
    if (field.liesInLevels(settings) || field.name == "kept_pressure")
      throw InputError(
          "the pass {} takes {} as a dense image, which an adaptive velocity does not have; "
          "use velocity_storage dense, or edit the built-in kernels with `shaders`",
          pass.name, field.name);
  }
}

Setup keepingPasses(Setup setup, bool added) {
  std::erase_if(setup.settings.use, [&](const std::string& name) {
    return ownPassNamed(setup, name).after.has_value() != added;
  });
  return setup;
}

}  // namespace

void insertOwnPasses(const Setup& setup, Plan& plan) {
  const std::vector<std::string>& used = setup.settings.use;
  for (const std::string& name : used) {
    if (std::ranges::count(used, name) > 1) throw InputError("`use` names {} twice", name);
    if (const OwnPass& own = ownPassNamed(setup, name); !own.after) insertReplacing(own, plan);
  }
  for (const std::string& name : used) {
    if (const OwnPass& own = ownPassNamed(setup, name); own.after)
      insertAdded(own, *own.after, plan);
  }
  for (const PlannedPass& planned : plan) {
    if (!planned.pass->kernel.isUsers) continue;
    checkUseOfFaces(planned, setup.settings);
    checkUseOfLevels(*planned.pass, setup.settings);
    if (const auto fields = planned.pass->fieldsInBlocks(setup.settings); !fields.empty())
      throw InputError(
          "the pass {} takes {} as a dense image, which sparse storage does not have; "
          "use dense storage, or edit the built-in kernels with `shaders`",
          planned.pass->name, fields.front());
  }
}

void checkInputs(const Plan& plan) {
  std::set<std::string_view> filled;
  for (const PlannedPass& planned : plan) {
    const Pass& pass = *planned.pass;
    for (const Input& input : pass.reads) {
      const Field& field = fieldNamed(input.field);
      const bool isTable =
          field.storage == Field::Storage::lookupTable && pass.stage != stage::simulate;
      if (field.role != Field::Role::state && !isTable && !filled.contains(field.name))
        throw InputError(
            "the pass {} reads {}, which no pass before it in this frame has left there", pass.name,
            field.name);
    }
    for (const std::string& name : pass.writes) {
      const Field& field = fieldNamed(name);
      filled.insert(field.name);
      if (field.storage == Field::Storage::image) filled.erase(field.within);
    }
  }
}

Setup withReplacingPassesOnly(Setup setup) {
  return keepingPasses(std::move(setup), false);
}

Setup withAddedPassesOnly(Setup setup) {
  return keepingPasses(std::move(setup), true);
}

}  // namespace pyro::explosion
