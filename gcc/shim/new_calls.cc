#include "new_calls.h"

namespace gimbal {
namespace {

// Without a limit, functions that are all hooks and call each other twice would double at each
// level of inlining.
constexpr int kFreeCalls = 32;

// Whether a patch declared the callee.
bool is_new_call(gimple* stmt) {
  tree callee = stmt && is_gimple_call(stmt) ? gimple_call_fndecl(stmt) : nullptr;
  return callee && DECL_ARTIFICIAL(callee) && DECL_IGNORED_P(callee) &&
         DECL_SOURCE_LOCATION(callee) == BUILTINS_LOCATION && !fndecl_built_in_p(callee) &&
         DECL_ASSEMBLER_NAME_SET_P(callee) && DECL_ASSEMBLER_NAME_RAW(callee) == DECL_NAME(callee);
}

bool has_new_calls() {
  bool found = false;
  basic_block bb;
  FOR_EACH_BB_FN (bb, cfun)
    each_real_stmt(bb, [&](gimple* stmt) { found = found || is_new_call(stmt); });
  return found;
}

// The size of the branch on a call's result, if that is all that the result is for.
int size_of_test(gcall* call) {
  tree result = gimple_call_lhs(call);
  use_operand_p use;
  gimple* user;
  bool tested = result && TREE_CODE(result) == SSA_NAME && single_imm_use(result, &use, &user) &&
                is_a<gcond*>(user) && gimple_bb(user) == gimple_bb(call);
  return tested ? estimate_num_insns(user, &eni_size_weights) : 0;
}

bool only_computes(gimple* stmt) {
  return is_gimple_assign(stmt) && TREE_CODE(gimple_assign_lhs(stmt)) == SSA_NAME &&
         !gimple_has_side_effects(stmt) && !stmt_could_throw_p(cfun, stmt);
}

// By version, the registers that the program needs apart from the new calls.
std::vector<bool> needed_registers() {
  std::vector<bool> needed(num_ssa_names);
  std::vector<gimple*> work;
  basic_block bb;
  FOR_EACH_BB_FN (bb, cfun) {
    each_real_stmt(bb, [&](gimple* stmt) {
      if (!only_computes(stmt) && (!is_new_call(stmt) || gimple_call_lhs(stmt)))
        work.push_back(stmt);
    });
  }
  while (!work.empty()) {
    gimple* stmt = work.back();
    work.pop_back();
    use_operand_p use;
    ssa_op_iter uses;
    FOR_EACH_PHI_OR_STMT_USE(use, stmt, uses, SSA_OP_USE) {
      tree name = USE_FROM_PTR(use);
      if (TREE_CODE(name) != SSA_NAME || needed[SSA_NAME_VERSION(name)]) continue;
      needed[SSA_NAME_VERSION(name)] = true;
      if (!SSA_NAME_IS_DEFAULT_DEF(name)) work.push_back(SSA_NAME_DEF_STMT(name));
    }
  }
  return needed;
}

}  // namespace

void discount_new_calls(cgraph_node* node) {
  // It is the early inliner that brings a chain of small functions up to the limit.
  if (!opt_for_fn(node->decl, optimize) || !opt_for_fn(node->decl, flag_early_inlining) ||
      !ipa_fn_summaries || !ipa_fn_summaries->get(node))
    return;
  int calls = 0;
  for (cgraph_edge* call = node->callees; call && calls < kFreeCalls; call = call->next_callee) {
    ipa_call_summary* cost = is_new_call(call->call_stmt) ? ipa_call_summaries->get(call) : nullptr;
    if (!cost) continue;
    cost->call_stmt_size = -size_of_test(call->call_stmt);
    cost->call_stmt_time = 0;
    calls++;
  }
  if (!calls) return;
  ipa_update_overall_fn_summary(node);
  ipa_size_summary* size = ipa_size_summaries->get(node);
  size->self_size = size->size;
}

void silence_dead_code() {
  if (!optimize || !has_new_calls()) return;
  std::vector<bool> needed = needed_registers();
  basic_block bb;
  FOR_EACH_BB_FN (bb, cfun) {
    each_real_stmt(bb, [&](gimple* stmt) {
      if (only_computes(stmt) && !needed[SSA_NAME_VERSION(gimple_assign_lhs(stmt))]) silence(stmt);
    });
  }
}

void silence_doubtful_paths() {
  if (!optimize || !warn_maybe_uninitialized || !has_new_calls()) return;
  unsigned version;
  tree name;
  FOR_EACH_SSA_NAME (version, name, cfun) {
    if (!SSA_NAME_IS_DEFAULT_DEF(name) || virtual_operand_p(name) || !VAR_P(SSA_NAME_VAR(name)))
      continue;
    // A use outside a phi is wrong on every path.
    bool only_merged = true;
    use_operand_p use;
    imm_use_iterator uses;
    FOR_EACH_IMM_USE_FAST(use, uses, name) {
      only_merged &= is_a<gphi*>(USE_STMT(use)) || is_gimple_debug(USE_STMT(use));
    }
    if (!only_merged) continue;
#if GCCPLUGIN_VERSION_MAJOR >= 12
    suppress_warning(SSA_NAME_VAR(name), OPT_Wmaybe_uninitialized);
#else
    TREE_NO_WARNING(SSA_NAME_VAR(name)) = true;
#endif
  }
}

}  // namespace gimbal
