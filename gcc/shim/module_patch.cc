// Applying a ModulePatch. The new functions are made first, as clones copy what has not changed.
#include "clone.h"
#include "module.h"
#include "module_warnings.h"
#include "patch_values.h"

namespace gimbal {
namespace {

constexpr char kBadNumber[] = "it has a number that names nothing";

// Shows a debugger the value that a parameter had, if the patch has worked it out again.
void bind_former_params(const Snapshot& snapshot) {
  for (tree name : snapshot.former_params) {
    if (SSA_NAME_IN_FREE_LIST(name) || !target_for_debug_bind(SSA_NAME_VAR(name))) continue;
    gimple* definition = SSA_NAME_DEF_STMT(name);
    if (!is_gimple_assign(definition) || stmt_ends_bb_p(definition)) continue;
    auto at = gsi_for_stmt(definition);
    gsi_insert_after(&at, gimple_build_debug_bind(SSA_NAME_VAR(name), name, definition),
                     GSI_SAME_STMT);
  }
}

// The next pass should not take the calls in a replaced function for real ones.
void remove_replaced_functions() {
  // In its present state, GCC at -O0 takes extern always_inline bodies to be inlined already.
  symtab_state state = std::exchange(symtab->state, IPA);
  symtab->remove_unreachable_nodes(nullptr);
  symtab->state = state;
}

class ModuleSurgery {
 public:
  ModuleSurgery(std::vector<Snapshot>& snapshots, const Tables& tables, Symbols& symbols)
      : snapshots_(snapshots), originals_(snapshots.size()), tables_(tables), symbols_(symbols) {
    added_.type_count = snapshots[0].type_count;
    added_.global_count = snapshots[0].global_count;
  }

  std::string apply(const ModulePatch& patch) {
    if (!ids_in_range(patch.shared, snapshots_[0])) return kBadNumber;
    Operands shared(patch.shared, snapshots_[0], tables_, symbols_);
    if (!shared.refusal().empty()) return shared.refusal();
    added_.types = shared.new_types();
    for (const ModulePatch::Addition& addition : patch.additions)
      if (!plan(addition)) return kBadNumber;
    silence_new_warnings(snapshots_, clonings_);
    for (const Plan& each : plans_) add(each);

    // A new function needs the repairs that follow a patch, even if it gets none.
    const Patch nothing;
    std::vector<const Patch*> patches(originals_);
    patches.resize(snapshots_.size(), &nothing);
    for (const auto& [function, change] : patch.changes) {
      if (function == 0 || function > patches.size()) return kBadNumber;
      patches[function - 1] = &change;
    }
    for (size_t i = 0; i < patches.size(); i++)
      if (std::string refusal = patches[i] ? change(snapshots_[i], *patches[i]) : "";
          !refusal.empty())
        return refusal;
    for (size_t i = 0; i < plans_.size(); i++) {
      if (!plans_[i].origin) continue;
      const Snapshot& clone = snapshots_[originals_ + i];
      tree origin = snapshots_[plans_[i].origin - 1].fn->decl;
      InFunction scope(clone.fn);
      match_purity(origin, clone.stmts);
      match_inlining(origin, plans_[i].had_several_calls);
    }
    return {};
  }

  const std::vector<tree>& functions() const { return added_.functions; }

 private:
  // A function that is to be added.
  struct Plan {
    Id origin;
    std::string name;
    Signature signature;
    bool had_several_calls;  // its origin
  };

  tree type(Id id) const {
    return id == 0 || id > added_.type_count + added_.types.size() ? nullptr
                                                                   : added_.type(tables_, id);
  }

  bool plan(const ModulePatch::Addition& addition) {
    if (addition.origin > originals_) return false;
    tree origin = addition.origin ? snapshots_[addition.origin - 1].fn->decl : nullptr;
    Signature signature = {type(addition.result), {}};
    if (!signature.result && (addition.result || !origin)) return false;
    std::vector<tree> old;
    for (tree param = origin ? DECL_ARGUMENTS(origin) : nullptr; param; param = DECL_CHAIN(param))
      old.push_back(param);
    for (const ModulePatch::Param& param : addition.params) {
      tree kept = param.keep && param.keep <= old.size() ? old[param.keep - 1] : nullptr;
      if (!kept && !type(param.type)) return false;
      signature.params.push_back({kept, param.name, type(param.type)});
    }
    plans_.push_back(
        {addition.origin, addition.name, signature, origin && has_several_calls(origin)});
    if (!origin) return true;
    Cloning& cloning = clonings_[origin];
    for (tree param : signature.lacking(origin)) cloning.replaced.insert(param);
    cloning.new_result |= signature.result && !VOID_TYPE_P(signature.result);
    return true;
  }

  void add(const Plan& plan) {
    Snapshot made =
        plan.origin ? clone_function(snapshots_[plan.origin - 1], plan.name, plan.signature)
                    : new_function(plan.name, plan.signature, snapshots_[0].fn->curr_properties);
    added_.functions.push_back(made.fn->decl);
    snapshots_.push_back(std::move(made));
  }

  std::string change(Snapshot& snapshot, const Patch& patch) {
    snapshot.added = &added_;
    snapshot.type_count = added_.type_count + added_.types.size();
    snapshot.global_count = added_.global_count + added_.functions.size();
    InFunction scope(snapshot.fn);
    std::string refusal = apply_patch(patch, snapshot, tables_, symbols_);
    if (refusal.empty() && MAY_HAVE_DEBUG_BIND_STMTS) bind_former_params(snapshot);
    return refusal;
  }

  std::vector<Snapshot>& snapshots_;
  size_t originals_;
  const Tables& tables_;
  Symbols& symbols_;
  Added added_;
  std::vector<Plan> plans_;
  Clonings clonings_;
};

}  // namespace

std::string apply_module_patch(Reader patch, std::vector<Snapshot>& snapshots, const Tables& tables,
                               Symbols& symbols, std::vector<tree>& added) {
  ModuleSurgery surgery(snapshots, tables, symbols);
  std::string refusal = surgery.apply(read_module_patch(patch));
  added = surgery.functions();
  if (refusal.empty() && !added.empty()) remove_replaced_functions();
  return refusal;
}

}  // namespace gimbal
