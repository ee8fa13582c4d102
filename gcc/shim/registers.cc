#include "registers.h"

#include "model.h"

namespace gimbal {
namespace {

// Negative if the name is not a register's, which GCC has reported.
int register_number(tree variable) {
  const char* name = IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(variable));
  return decode_reg_name(name + (name[0] == '*'));
}

bool survives_calls(tree variable) {
  int first = register_number(variable);
  if (first < 0 || DECL_MODE(variable) == BLKmode) return false;
  int end = first + targetm.hard_regno_nregs(first, DECL_MODE(variable));
  for (int n = first; n < end && n < FIRST_PSEUDO_REGISTER; n++) {
    if (TEST_HARD_REG_BIT(call_clobbered_registers(), n) || n == HARD_FRAME_POINTER_REGNUM)
      return false;
#ifdef REAL_PIC_OFFSET_TABLE_REGNUM
    // The caller puts the address of the GOT there.
    if (n == REAL_PIC_OFFSET_TABLE_REGNUM && targetm.use_pseudo_pic_reg()) return false;
#endif
  }
  return true;
}

template <typename Visit>
void each_register_variable(tree value, Visit visit) {
  if (is_register_variable(value)) return visit(value);
  Slots parts;
  value_slots(value, parts);
  for (tree* part : parts) each_register_variable(*part, visit);
}

// Whether a statement gives a variable a value that does not depend on the old one.
bool sets_anew(gimple* stmt, tree variable) {
  Slots results, args;
  stmt_slots(stmt, results, args);
  auto is_it = [&](tree* slot) { return *slot == variable; };
  return std::any_of(results.begin(), results.end(), is_it) &&
         std::none_of(args.begin(), args.end(), is_it);
}

struct LiveCall {
  gcall* call;
  tree variable;
  bool ever_set;
};

// Walks back from the uses of register variables to where they are set.
class LiveCalls {
 public:
  void add_use(tree variable, gimple* user, bool ever_set) {
    // Those that nothing sets are all live from the entry, so they share their walks.
    tree key =
        ever_set ? variable : constant_boolean_node(survives_calls(variable), boolean_type_node);
    std::vector<basic_block> work;
    auto walk = [&](basic_block bb, gimple_stmt_iterator at) {
      for (; !gsi_end_p(at); gsi_prev(&at)) {
        if (sets_anew(gsi_stmt(at), variable) || !passed_.emplace(key, gsi_stmt(at)).second) return;
        if (gcall* call = dyn_cast<gcall*>(gsi_stmt(at)))
          calls.push_back({call, variable, ever_set});
      }
      if (!passed_.emplace(key, bb).second) return;
      for (edge e : bb->preds) work.push_back(e->src);
    };
    auto before = gsi_for_stmt(user);
    gsi_prev(&before);
    for (walk(gimple_bb(user), before); !work.empty();) {
      basic_block bb = work.back();
      work.pop_back();
      walk(bb, gsi_last_bb(bb));
    }
  }

  std::vector<LiveCall> calls;

 private:
  std::set<std::pair<tree, void*>> passed_;  // statements, and the starts of blocks
};

bool has_register_variables(function* fn) {
  return fn->local_decls &&
         std::any_of(fn->local_decls->begin(), fn->local_decls->end(), is_register_variable);
}

std::vector<LiveCall> live_calls(function* fn) {
  if (!has_register_variables(fn)) return {};
  std::vector<std::pair<tree, gimple*>> uses;
  std::unordered_set<tree> set;
  basic_block bb;
  FOR_EACH_BB_FN (bb, fn) {
    each_real_stmt(bb, [&](gimple* stmt) {
      Slots results, args;
      stmt_slots(stmt, results, args);
      for (tree* arg : args)
        each_register_variable(*arg, [&](tree variable) { uses.emplace_back(variable, stmt); });
      for (tree* result : results)
        if (is_register_variable(*result) && sets_anew(stmt, *result)) set.insert(*result);
    });
  }
  LiveCalls live;
  for (auto [variable, user] : uses) live.add_use(variable, user, set.count(variable));
  return live.calls;
}

tree asm_operand(const char* constraint, tree value) {
  tree text = build_string(strlen(constraint) + 1, constraint);
  return build_tree_list(build_tree_list(nullptr, text), value);
}

// Passes what a statement stores through an empty asm.
void hide_stored_value(gimple* store) {
  tree value = gimple_assign_rhs1(store);
  if (!is_gimple_val(value) || !is_gimple_reg_type(TREE_TYPE(value))) return;
  if (TREE_CODE(value) == SSA_NAME)
    if (gasm* def = dyn_cast<gasm*>(SSA_NAME_DEF_STMT(value)))
      if (!*gimple_asm_string(def) && has_single_use(value)) return;
  tree hidden = make_ssa_name(TYPE_MAIN_VARIANT(TREE_TYPE(value)));
  vec<tree, va_gc>*inputs = nullptr, *outputs = nullptr;
  vec_safe_push(outputs, asm_operand("=g", hidden));
  vec_safe_push(inputs, asm_operand("0", value));
  gasm* copy = gimple_build_asm_vec("", inputs, outputs, nullptr, nullptr);
  SSA_NAME_DEF_STMT(hidden) = copy;
  gimple_set_location(copy, gimple_location(store));
  auto at = gsi_for_stmt(store);
  gsi_insert_before(&at, copy, GSI_SAME_STMT);
  gimple_assign_set_rhs_from_tree(&at, hidden);
  update_stmt(store);
}

}  // namespace

bool is_register_variable(tree value) {
  // Programs read the stack pointer in this way, and all code keeps that.
  return VAR_P(value) && DECL_HARD_REGISTER(value) && !is_global_var(value) &&
         register_number(value) != STACK_POINTER_REGNUM;
}

const HARD_REG_SET& call_clobbered_registers() {
  static const HARD_REG_SET clobbered =
      default_function_abi.full_and_partial_reg_clobbers() & ~fixed_reg_set;
  return clobbered;
}

bool has_clobbered_global() {
  return hard_reg_set_intersect_p(global_reg_set, call_clobbered_registers());
}

void called_while_registers_live(function* fn, Callees& clobbered, Callees& kept) {
  for (auto [call, variable, ever_set] : live_calls(fn)) {
    if (gimple_call_internal_p(call)) continue;
    bool survives = survives_calls(variable);
    Callees& callees = survives ? kept : clobbered;
    tree callee = gimple_call_fndecl(call);
    cgraph_node* node = callee ? cgraph_node::get(callee) : nullptr;
    if (node && (!survives || DECL_DISREGARD_INLINE_LIMITS(callee))) callees.direct.push_back(node);
    callees.indirect |= !callee;
  }
}

void save_registers_around_calls() {
  if (!optimize) return;
  bool changed = false;
  for (auto [call, variable, ever_set] : live_calls(cfun)) {
    edge next = stmt_ends_bb_p(call) ? find_fallthru_edge(gimple_bb(call)->succs) : nullptr;
    if (!ever_set || survives_calls(variable) || !is_gimple_reg_type(TREE_TYPE(variable)) ||
        gimple_call_internal_p(call) || gimple_call_builtin_p(call) ||
        (gimple_call_flags(call) & ECF_RETURNS_TWICE) || (stmt_ends_bb_p(call) && !next))
      continue;
    tree saved = make_ssa_name(TYPE_MAIN_VARIANT(TREE_TYPE(variable)));
    gimple *save = gimple_build_assign(saved, variable),
           *restore = gimple_build_assign(variable, saved);
    silence(save);
    auto at = gsi_for_stmt(call);
    gsi_insert_before(&at, save, GSI_SAME_STMT);
    if (next)
      gsi_insert_on_edge_immediate(next, restore);
    else
      gsi_insert_after(&at, restore, GSI_SAME_STMT);
    hide_stored_value(restore);
    changed = true;
  }
  if (!changed) return;
  mark_virtual_operands_for_renaming(cfun);
  update_ssa(TODO_update_ssa_only_virtuals);
  free_dominance_info(CDI_DOMINATORS);
}

void reserve_global_registers() {
  varpool_node* node;
  FOR_EACH_VARIABLE(node)
  if (DECL_HARD_REGISTER(node->decl) && !DECL_RTL_SET_P(node->decl)) make_decl_rtl(node->decl);
}

// GCC 11 and 12 take a register variable for memory that no call can reach. In
//
//   x = 1; asm("..." :: "r"(x)); hook(); x = 1; asm("..." :: "r"(x));
//
// they drop the second store, though the variable is not live at the call. Unrolling and inlining
// make such code of a loop in another function, so no rule about a patch could prevent it.
void keep_register_stores() {
  if (GCCPLUGIN_VERSION_MAJOR >= 16 || !optimize || !has_register_variables(cfun)) return;
  basic_block bb;
  FOR_EACH_BB_FN (bb, cfun) {
    each_real_stmt(bb, [](gimple* stmt) {
      if (!gimple_assign_single_p(stmt)) return;
      tree base = get_base_address(gimple_assign_lhs(stmt));
      if (base && is_register_variable(base)) hide_stored_value(stmt);
    });
  }
}

}  // namespace gimbal
