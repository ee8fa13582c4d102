// Follows each demand for a constant back to what it is computed from, callees before callers.
#include "folding.h"

#include "folding_demands.h"
#include "model.h"

namespace gimbal {
namespace {

// What must be known of a value: the value, or for a pointer what it points to.
enum Depth { kValue, kPointee };

// What a function demands of its callers.
struct Summary {
  std::set<std::pair<unsigned, Depth>> params;
  bool reported = false;  // the call must be optimised away
  bool empty() const { return params.empty() && !reported; }
};

using Summaries = std::unordered_map<cgraph_node*, Summary>;

// All that the demands in the current function depend on.
class Slice {
 public:
  Slice(const Summaries& summaries, std::vector<cgraph_node*>& fragile)
      : summaries_(summaries), fragile_(fragile) {}

  // Whether a statement may demand anything. Most functions have none that does.
  static bool may_demand(gimple* stmt, const Summaries& summaries) {
    if (!is_gimple_call(stmt) && !is_a<gasm*>(stmt)) return false;
    auto callee = summaries.find(body_called_by(stmt));
    return (callee != summaries.end() && !callee->second.empty()) || is_reported_call(stmt) ||
           gimple_call_builtin_p(stmt, BUILT_IN_CONSTANT_P) || !constant_operands(stmt).empty();
  }

  Summary find() {
    basic_block bb;
    FOR_EACH_BB_FN (bb, cfun)
      if (fallback_.runs(bb)) each_real_stmt(bb, [&](gimple* stmt) { start_at(stmt); });
    for (basic_block failure : fallback_.failures) blocks_.push_back(failure);
    while (!values_.empty() || !blocks_.empty()) {
      for (basic_block bb : std::exchange(blocks_, {})) follow_branches(bb);
      for (auto [value, depth] : std::exchange(values_, {})) follow(value, depth);
    }
    if (!summary_.empty() && !DECL_DISREGARD_INLINE_LIMITS(cfun->decl)) set_fragile();
    return summary_;
  }

 private:
  void set_fragile() { fragile_.push_back(cgraph_node::get(cfun->decl)); }

  void demand(tree value, Depth depth) {
    if (seen_.emplace(value, depth).second) values_.emplace_back(value, depth);
  }

  void demand_args(gimple* stmt, Depth depth) {
    Slots results, args;
    stmt_slots(stmt, results, args);
    for (tree* arg : args) demand(*arg, depth);
  }

  Branches& branches() { return branches_ ? *branches_ : branches_.emplace(); }

  void start_at(gimple* stmt) {
    note_writes(stmt);
    for (tree operand : constant_operands(stmt)) {
      demand(operand, kValue);
      // Or else GCC must find that the asm never runs.
      if (is_a<gasm*>(stmt)) blocks_.push_back(gimple_bb(stmt));
    }
    bool reported = is_reported_call(stmt);
    if (auto callee = summaries_.find(body_called_by(stmt)); callee != summaries_.end()) {
      reported |= callee->second.reported;
      for (auto [n, depth] : callee->second.params)
        if (n < gimple_call_num_args(stmt)) demand(gimple_call_arg(stmt, n), depth);
    }
    if (!reported) return;
    blocks_.push_back(gimple_bb(stmt));
    summary_.reported |= branches().deciding(gimple_bb(stmt)).empty();
  }

  void note_writes(gimple* stmt) {
    if (!gimple_vdef(stmt) || gimple_clobber_p(stmt)) return;
    if (gimple_store_p(stmt)) writers_[root(gimple_get_lhs(stmt))].push_back(stmt);
    for (unsigned i = 0; body_called_by(stmt) && i < gimple_call_num_args(stmt); i++)
      if (tree object = root(gimple_call_arg(stmt, i)); DECL_P(object))
        writers_[object].push_back(stmt);
  }

  void follow_branches(basic_block bb) {
    if (!seen_blocks_.insert(bb).second) return;
    for (basic_block source : branches().deciding(bb)) follow_branch(source);
  }

  void follow_branch(basic_block bb) {
    if (!fallback_.runs(bb) || !seen_branches_.insert(bb).second) return;
    gimple* last = last_real_stmt(bb);
    if (last && (is_a<gcond*>(last) || is_a<gswitch*>(last))) demand_args(last, kValue);
    // Of `a && b`, either may be the constant. A test further out is seldom meant.
    bool only_tests = true;
    each_real_stmt(bb, [&](gimple* stmt) {
      only_tests =
          only_tests && (!gimple_vdef(stmt) || (body_called_by(stmt) && gimple_call_lhs(stmt)));
    });
    if (only_tests || single_succ_p(bb)) blocks_.push_back(bb);
  }

  void follow(tree value, Depth depth) {
    if (TREE_CODE(value) == SSA_NAME) return follow_definition(value, depth);
    if (TREE_CODE(value) == ADDR_EXPR && depth == kPointee)
      return demand(TREE_OPERAND(value, 0), kPointee);
    if (is_place(value)) return follow_place(value, depth);
    follow_registers(value);
  }

  void follow_registers(tree value) {
    if (TREE_CODE(value) == SSA_NAME) return demand(value, kValue);
    Slots parts;
    value_slots(value, parts);
    for (tree* part : parts) follow_registers(*part);
  }

  void follow_param(tree param, Depth depth) {
    unsigned n = 0;
    for (tree other = DECL_ARGUMENTS(cfun->decl); other; other = DECL_CHAIN(other), n++)
      if (other == param) summary_.params.emplace(n, depth);
  }

  void follow_definition(tree name, Depth depth) {
    if (SSA_NAME_IS_DEFAULT_DEF(name)) return follow_param(SSA_NAME_VAR(name), depth);
    gimple* def = SSA_NAME_DEF_STMT(name);
    if (is_gimple_assign(def)) return demand_args(def, depth);
    if (is_gimple_call(def)) return follow_call(def, depth);
    gphi* phi = dyn_cast<gphi*>(def);
    if (!phi) return;
    if (depth == kValue && heads_loop(gimple_bb(phi))) set_fragile();
    for (edge e : gimple_bb(phi)->preds) {
      if (!fallback_.takes(e)) continue;
      demand(PHI_ARG_DEF_FROM_EDGE(phi, e), depth);
      if (depth == kValue) follow_branch(e->src);
    }
  }

  void follow_call(gimple* call, Depth depth) {
    if (gimple_call_internal_p(call) || gimple_call_builtin_p(call, BUILT_IN_EXPECT) ||
        gimple_call_builtin_p(call, BUILT_IN_CONSTANT_P))
      return demand_args(call, depth);
    if (cgraph_node* callee = body_called_by(call))
      fragile_.push_back(callee);
    else if (!gimple_call_builtin_p(call))
      return;
    // A pass may replace the call itself, as it may strlen or malloc.
    if (gimple_vuse(call) && gimple_call_builtin_p(call)) set_fragile();
    demand_args(call, kValue);
    demand_args(call, kPointee);
  }

  void follow_place(tree place, Depth depth) {
    if (TREE_THIS_VOLATILE(place)) return;
    for (; handled_component_p(place); place = TREE_OPERAND(place, 0))
      if (TREE_CODE(place) == ARRAY_REF) demand(TREE_OPERAND(place, 1), kValue);
    if (TREE_CODE(place) == MEM_REF) demand(TREE_OPERAND(place, 0), kPointee);
    tree object = root(place);
    if (!seen_objects_.emplace(object, depth).second) return;
    if (auto found = writers_.find(object); found != writers_.end()) {
      set_fragile();
      for (gimple* writer : found->second) {
        if (cgraph_node* callee = body_called_by(writer)) fragile_.push_back(callee);
        demand_args(writer, depth);
        // A loop may fill the object.
        blocks_.push_back(gimple_bb(writer));
      }
    }
    if (TREE_CODE(object) == PARM_DECL) follow_param(object, depth);
    if (!VAR_P(object) && TREE_CODE(object) != PARM_DECL) return;
    if (!is_global_var(object)) return set_fragile();
    if (!TREE_READONLY(object) && !TREE_PUBLIC(object)) follow_static(object);
  }

  // GCC takes a static variable for a constant if nothing writes it or lets its address out.
  void follow_static(tree variable) {
    symtab_node* node = symtab_node::get(variable);
    std::vector<cgraph_node*> users;
    ipa_ref* reference;
    for (unsigned i = 0; node && node->iterate_referring(i, reference); i++) {
      if (reference->use == IPA_REF_STORE) return;
      if (cgraph_node* user = dyn_cast<cgraph_node*>(reference->referring)) users.push_back(user);
    }
    fragile_.insert(fragile_.end(), users.begin(), users.end());
  }

  const Summaries& summaries_;
  std::vector<cgraph_node*>& fragile_;
  Summary summary_;
  Fallback fallback_;
  std::optional<Branches> branches_;
  std::unordered_map<tree, std::vector<gimple*>> writers_;  // by root

  // Still to be followed: values that must be known, and blocks of which it must be known if they
  // run.
  std::vector<std::pair<tree, Depth>> values_;
  std::vector<basic_block> blocks_;
  std::set<std::pair<tree, Depth>> seen_, seen_objects_;
  std::unordered_set<basic_block> seen_blocks_, seen_branches_;
};

Summary summarise(function* fn, const Summaries& summaries, std::vector<cgraph_node*>& fragile) {
  if (!fn || !gimple_in_ssa_p(fn) || !opt_for_fn(fn->decl, optimize)) return {};
  InFunction scope(fn);
  bool demands = false;
  basic_block bb;
  FOR_EACH_BB_FN (bb, fn)
    each_real_stmt(bb,
                   [&](gimple* stmt) { demands = demands || Slice::may_demand(stmt, summaries); });
  return demands ? Slice(summaries, fragile).find() : Summary();
}

void summarise_with_callees(cgraph_node* node, Summaries& summaries,
                            std::vector<cgraph_node*>& fragile) {
  if (!node->has_gimple_body_p() || !summaries.emplace(node, Summary()).second) return;
  for (cgraph_edge* call = node->callees; call; call = call->next_callee)
    summarise_with_callees(call->callee->ultimate_alias_target(), summaries, fragile);
  Summary summary = summarise(DECL_STRUCT_FUNCTION(node->decl), summaries, fragile);
  summaries[node] = std::move(summary);
}

}  // namespace

std::vector<cgraph_node*> fragile_functions(const std::vector<cgraph_node*>& nodes) {
  Summaries summaries;
  std::vector<cgraph_node*> fragile;
  for (cgraph_node* node : nodes) summarise_with_callees(node, summaries, fragile);
  return fragile;
}

bool is_fragile_alone() {
  std::vector<cgraph_node*> fragile;
  summarise(cfun, {}, fragile);
  return std::count(fragile.begin(), fragile.end(), cgraph_node::get(cfun->decl));
}

}  // namespace gimbal
