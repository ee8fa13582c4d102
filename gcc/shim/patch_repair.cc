#include "patch_repair.h"

namespace gimbal {
namespace {

void drop_virtual_ssa() {
  unsigned i;
  tree name;
  FOR_EACH_SSA_NAME (i, name, cfun)
    if (virtual_operand_p(name)) mark_virtual_operand_for_renaming(name);
  basic_block bb;
  FOR_EACH_BB_FN (bb, cfun) {
    for (auto at = gsi_start_phis(bb); !gsi_end_p(at);)
      if (virtual_operand_p(gimple_phi_result(at.phi())))
        remove_phi_node(&at, true);
      else
        gsi_next(&at);
  }
}

void drop_loop_bounds() {
  free_numbers_of_iterations_estimates(cfun);
  for (class loop* loop : get_loops(cfun)) {
    if (!loop) continue;
    loop->any_upper_bound = loop->any_likely_upper_bound = loop->any_estimate = false;
    loop->nb_iterations = nullptr;
  }
  if (scev_initialized_p()) scev_reset_htab();
}

// Ranges and points-to sets were worked out for the old code.
void drop_value_facts() {
  unsigned i;
  tree name;
  FOR_EACH_SSA_NAME (i, name, cfun) {
    if (POINTER_TYPE_P(TREE_TYPE(name)))
      SSA_NAME_PTR_INFO(name) = nullptr;
    else if (!SSA_NAME_IS_DEFAULT_DEF(name))
      reset_flow_sensitive_info(name);
  }
  pt_solution_reset(&cfun->gimple_df->escaped);
#if GCCPLUGIN_VERSION_MAJOR >= 14
  pt_solution_reset(&cfun->gimple_df->escaped_return);
#endif
  cfun->gimple_df->ipa_pta = false;
  basic_block bb;
  FOR_EACH_BB_FN (bb, cfun) {
    each_real_stmt(bb, [](gimple* stmt) {
      if (gcall* call = dyn_cast<gcall*>(stmt)) gimple_call_reset_alias_info(call);
    });
  }
}

// A statement may have ceased to throw: x / y, say, that has become x / 2.
void purge_dead_exceptions() {
  bool purged = false;
  basic_block bb;
  FOR_EACH_BB_FN (bb, cfun) {
    each_real_stmt(bb, maybe_clean_eh_stmt);
    purged |= gimple_purge_dead_eh_edges(bb);
  }
  if (purged) delete_unreachable_blocks();
}

template <typename Visit>
void each_tail_call(Visit visit) {
  basic_block bb;
  FOR_EACH_BB_FN (bb, cfun) {
    each_real_stmt(bb, [&](gimple* stmt) {
      gcall* call = dyn_cast<gcall*>(stmt);
      if (call && gimple_call_tail_p(call) && !gimple_call_must_tail_p(call)) visit(call);
    });
  }
}

// Whether nothing follows a call but the return of its result.
bool is_only_returned(gcall* call) {
  tree value = gimple_call_lhs(call);
  if (value && TREE_CODE(value) != SSA_NAME) return false;
  basic_block bb = gimple_bb(call);
  auto at = gsi_for_stmt(call);
  gsi_next(&at);
  // GCC leaves a way of two or three blocks. The bound is for a patch that has made it a cycle.
  for (int left = 16; left > 0; left--) {
    for (; !gsi_end_p(at); gsi_next(&at)) {
      gimple* stmt = gsi_stmt(at);
      if (greturn* exit = dyn_cast<greturn*>(stmt))
        return !gimple_return_retval(exit) || gimple_return_retval(exit) == value;
      if (is_gimple_debug(stmt) || gimple_clobber_p(stmt)) continue;
      if (!gimple_assign_ssa_name_copy_p(stmt) || gimple_assign_rhs1(stmt) != value) return false;
      value = gimple_assign_lhs(stmt);
    }
    if (!single_succ_p(bb) || single_succ(bb)->index == EXIT_BLOCK) break;
    edge e = single_succ_edge(bb);
    bb = e->dest;
    each_real_phi(bb, [&, before = value](gphi* phi) {
      if (PHI_ARG_DEF_FROM_EDGE(phi, e) == before) value = gimple_phi_result(phi);
    });
    at = gsi_after_labels(bb);
  }
  return false;
}

}  // namespace

void clear_cliques(gimple* stmt) {
  for (unsigned i = 0; i < gimple_num_ops(stmt); i++) {
    tree ref = gimple_op(stmt, i);
    if (ref && TREE_CODE(ref) == TREE_LIST) ref = TREE_VALUE(ref);
    if (!ref) continue;
    while (handled_component_p(ref) || TREE_CODE(ref) == ADDR_EXPR ||
           TREE_CODE(ref) == WITH_SIZE_EXPR)
      ref = TREE_OPERAND(ref, 0);
    if ((TREE_CODE(ref) == MEM_REF || TREE_CODE(ref) == TARGET_MEM_REF) &&
        MR_DEPENDENCE_CLIQUE(ref) > 1)
      MR_DEPENDENCE_CLIQUE(ref) = MR_DEPENDENCE_BASE(ref) = 0;
  }
}

Repair::Repair()
    : had_dominators_(dom_info_available_p(CDI_DOMINATORS)),
      had_exits_(loops_state_satisfies_p(LOOPS_HAVE_RECORDED_EXITS)) {
  cgraph_node* node = cgraph_node::get(cfun->decl);
  had_call_graph_ = !after_ipa() || node->callees || node->indirect_calls;
  each_tail_call([&](gcall* call) { tail_calls_.emplace(call, trail(call)); });
  free_dominance_info(CDI_DOMINATORS);
  free_dominance_info(CDI_POST_DOMINATORS);
  if (had_exits_) release_recorded_exits(cfun);
  drop_loop_bounds();
  loops_state_set(LOOPS_NEED_FIXUP);
  drop_virtual_ssa();
}

Repair::Trail Repair::trail(gcall* call) {
  Trail trail;
  basic_block bb = gimple_bb(call);
  auto at = gsi_for_stmt(call);
  // The bound is for a patch that has made the way a cycle.
  for (int left = n_basic_blocks_for_fn(cfun); left > 0; left--) {
    for (; !gsi_end_p(at); gsi_next(&at))
      if (!is_gimple_debug(gsi_stmt(at))) trail.push_back(gsi_stmt(at));
    if (!single_succ_p(bb) || single_succ(bb)->index == EXIT_BLOCK) break;
    edge e = single_succ_edge(bb);
    bb = e->dest;
    each_real_phi(bb, [&](gphi* phi) {
      trail.push_back(gimple_phi_result(phi));
      trail.push_back(PHI_ARG_DEF_FROM_EDGE(phi, e));
    });
    at = gsi_after_labels(bb);
  }
  return trail;
}

// Nothing after a tail call runs, and the caller's frame is gone during it.
void Repair::check_tail_calls(bool may_leak_locals) {
  each_tail_call([&](gcall* call) {
    auto before = tail_calls_.find(call);
    bool as_before = before != tail_calls_.end() && trail(call) == before->second;
    if (may_leak_locals || !(as_before || is_only_returned(call)))
      gimple_call_set_tail(call, false);
  });
}

void Repair::rebuild_loops() {
  calculate_dominance_info(CDI_DOMINATORS);
  fix_loop_structure(nullptr);  // restores preheaders and latches too, where GCC had them
  if (had_exits_) record_loop_exits();
  if (loops_state_satisfies_p(LOOP_CLOSED_SSA))
    rewrite_into_loop_closed_ssa(nullptr, TODO_update_ssa);
  if (scev_initialized_p()) scev_reset();
}

void Repair::rebuild_call_graph() {
  cgraph_node* node = cgraph_node::get(cfun->decl);
  cgraph_edge::rebuild_edges();
  if (!had_call_graph_) {
    // The passes to come do not keep the edges up to date.
    node->remove_callees();
    node->remove_all_references();
  } else if (!after_ipa() && ipa_fn_summaries && ipa_fn_summaries->get(node)) {
    compute_fn_summary(node, true);
  }
}

void Repair::finish(bool may_leak_locals) {
  free_dominance_info(CDI_DOMINATORS);
  purge_dead_exceptions();
  check_tail_calls(may_leak_locals);
  drop_value_facts();
  mark_virtual_operands_for_renaming(cfun);
  update_ssa(TODO_update_ssa_only_virtuals);
  rebuild_loops();
  rebuild_call_graph();
  if (had_dominators_)
    calculate_dominance_info(CDI_DOMINATORS);
  else
    free_dominance_info(CDI_DOMINATORS);
}

}  // namespace gimbal
