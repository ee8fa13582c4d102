// The code of a clone: a copy in which each statement and operand has one counterpart.
#include "clone.h"
#include "model.h"

namespace gimbal {

tree Counterparts::adopt(tree decl, tree copy) {
  map_.put(decl, copy);
  DECL_CONTEXT(copy) = clone_;
  DECL_ABSTRACT_ORIGIN(copy) = DECL_ORIGIN(decl);
  DECL_ABSTRACT_P(copy) = false;
  DECL_CHAIN(copy) = nullptr;
  TREE_USED(copy) = true;
  SET_DECL_RTL(copy, nullptr);
  return copy;
}

tree Counterparts::of(tree node) {
  if (tree* known = map_.get(node)) return *known;
  if (!DECL_P(node) || !auto_var_in_fn_p(node, origin_)) return node;
  tree copy = adopt(node, copy_node(node));
  lang_hooks.dup_lang_specific_decl(copy);
  if (TREE_CODE(copy) == LABEL_DECL) {
    LABEL_DECL_UID(copy) = -1;
    EH_LANDING_PAD_NR(copy) = 0;
  } else if (DECL_HAS_VALUE_EXPR_P(copy)) {
    tree value = unshare_expr(DECL_VALUE_EXPR(node));
    rewrite(value);
    SET_DECL_VALUE_EXPR(copy, value);
  }
  return copy;
}

tree Counterparts::demote(tree decl) {
  tree var = adopt(
      decl, build_decl(DECL_SOURCE_LOCATION(decl), VAR_DECL, DECL_NAME(decl), TREE_TYPE(decl)));
  TREE_ADDRESSABLE(var) = TREE_ADDRESSABLE(decl);
  TREE_THIS_VOLATILE(var) = TREE_THIS_VOLATILE(decl);
  DECL_NOT_GIMPLE_REG_P(var) = DECL_NOT_GIMPLE_REG_P(decl);
  DECL_BY_REFERENCE(var) = DECL_BY_REFERENCE(decl);
  DECL_ARTIFICIAL(var) = DECL_ARTIFICIAL(decl);
  DECL_IGNORED_P(var) = DECL_IGNORED_P(decl);
  DECL_ATTRIBUTES(var) = DECL_ATTRIBUTES(decl);
  var->base.nowarning_flag = decl->base.nowarning_flag;
  DECL_SEEN_IN_BIND_EXPR_P(var) = true;
  add_local_decl(cfun, var);
  return var;
}

location_t Counterparts::of(location_t where) {
  tree scope = LOCATION_BLOCK(where);
  if (!scope) return where;
  tree* copy = map_.get(scope);
  return set_block(where, copy ? *copy : nullptr);
}

void Counterparts::rewrite(tree& expression) {
  auto visit = [](tree* slot, int* descend, void* data) -> tree {
    Counterparts& map = *static_cast<Counterparts*>(data);
    if (DECL_P(*slot) || TREE_CODE(*slot) == SSA_NAME) *slot = map.of(*slot);
    if (EXPR_P(*slot)) SET_EXPR_LOCATION(*slot, map.of(EXPR_LOCATION(*slot)));
    *descend = !IS_TYPE_OR_DECL_P(*slot);
    return nullptr;
  };
  walk_tree(&expression, visit, this, nullptr);
}

namespace {

class BodyCloner {
 public:
  BodyCloner(function* origin, Counterparts& map)
      : origin_(origin), map_(map), blocks_(last_basic_block_for_fn(origin)) {
    auto label = [](tree old, void* data) { return static_cast<Counterparts*>(data)->of(old); };
    regions_.reset(duplicate_eh_regions(origin, nullptr, 0, label, &map));
  }

  void copy(basic_block first) {
    make_blocks(first);
    basic_block bb;
    FOR_ALL_BB_FN(bb, origin_) copy_edges(bb);
    // Debug statements last, as they may bring in variables that nothing else uses.
    std::vector<gimple*> debug;
    FOR_EACH_BB_FN (bb, origin_) {
      each_real_phi(bb, [&](gphi* phi) { copy_phi(phi); });
      auto end = gsi_start_bb(of(bb));
      for (auto at = gsi_start_bb(bb); !gsi_end_p(at); gsi_next(&at)) {
        gimple* stmt = gimple_copy(gsi_stmt(at));
        if (is_gimple_debug(stmt))
          debug.push_back(stmt);
        else
          adapt(stmt);
        gsi_insert_after_without_update(&end, stmt, GSI_NEW_STMT);
        if (!is_gimple_debug(stmt)) settle(gsi_stmt(at), stmt);
      }
    }
    for (gimple* stmt : debug) adapt(stmt), update_stmt(stmt);
    copy_loops();
  }

  basic_block of(basic_block bb) const { return blocks_[bb->index]; }
  gimple* of(gimple* stmt) { return *stmts_.get(stmt); }

 private:
  void make_blocks(basic_block first) {
    remove_edge(single_pred_edge(first));
    remove_edge(single_succ_edge(first));
    blocks_[ENTRY_BLOCK] = ENTRY_BLOCK_PTR_FOR_FN(cfun);
    blocks_[EXIT_BLOCK] = EXIT_BLOCK_PTR_FOR_FN(cfun);
    basic_block bb, last = nullptr;
    FOR_EACH_BB_FN (bb, origin_) {
      last = blocks_[bb->index] = last ? create_empty_bb(last) : first;
      if (last != first) add_bb_to_loop(last, current_loops->tree_root);
    }
  }

  void copy_edges(basic_block bb) {
    of(bb)->count = bb->count;
    for (edge e : bb->succs) {
      edge copy = unchecked_make_edge(of(bb), of(e->dest), e->flags);
      copy->probability = e->probability;
      copy->goto_locus = map_.of(e->goto_locus);
    }
  }

  void copy_phi(gphi* phi) {
    gphi* copy = create_phi_node(map_.of(gimple_phi_result(phi)), of(gimple_bb(phi)));
    for (unsigned i = 0; i < gimple_phi_num_args(phi); i++) {
      tree arg = unshare_expr(gimple_phi_arg_def(phi, i));
      map_.rewrite(arg);
      edge e = find_edge(of(gimple_phi_arg_edge(phi, i)->src), gimple_bb(copy));
      add_phi_arg(copy, arg, e, map_.of(gimple_phi_arg_location(phi, i)));
    }
    stmts_.put(phi, copy);
  }

  void adapt(gimple* stmt) {
    gimple_set_location(stmt, map_.of(gimple_location(stmt)));
    for (unsigned i = 0; i < gimple_num_ops(stmt); i++) map_.rewrite(*gimple_op_ptr(stmt, i));
    if (gimple_has_mem_ops(stmt)) {
      gimple_set_vdef(stmt, nullptr);
      gimple_set_vuse(stmt, nullptr);
    }
    if (auto* resx = dyn_cast<gresx*>(stmt))
      gimple_resx_set_region(resx, region(gimple_resx_region(resx)));
    if (auto* dispatch = dyn_cast<geh_dispatch*>(stmt))
      gimple_eh_dispatch_set_region(dispatch, region(gimple_eh_dispatch_region(dispatch)));
    for (auto builtin : {BUILT_IN_EH_POINTER, BUILT_IN_EH_FILTER, BUILT_IN_EH_COPY_VALUES}) {
      if (!gimple_call_builtin_p(stmt, builtin)) continue;
      for (unsigned i = 0; i < gimple_call_num_args(stmt); i++)
        gimple_call_set_arg(
            stmt, i,
            build_int_cst(integer_type_node, region(tree_to_shwi(gimple_call_arg(stmt, i)))));
    }
  }

  int region(int old) {
    return static_cast<eh_region>(*regions_->get(get_eh_region_from_number_fn(origin_, old)))
        ->index;
  }

  void settle(gimple* old, gimple* stmt) {
    Slots results, args;
    stmt_slots(stmt, results, args);
    for (tree* result : results)
      if (TREE_CODE(*result) == SSA_NAME) SSA_NAME_DEF_STMT(*result) = stmt;
    update_stmt(stmt);
    // Not only if it could throw, as GCC's copying has it: the block has the edge either way.
    if (int pad = lookup_stmt_eh_lp_fn(origin_, old); pad > 0)
      add_stmt_to_eh_lp(
          stmt, static_cast<eh_landing_pad>(*regions_->get((*origin_->eh->lp_array)[pad]))->index);
    else if (pad < 0)
      add_stmt_to_eh_lp(stmt, -region(-pad));
    stmts_.put(old, stmt);
  }

  void copy_loops() {
    loops_state_set(LOOPS_NEED_FIXUP);
    calculate_dominance_info(CDI_DOMINATORS);
    fix_loop_structure(nullptr);
    free_dominance_info(CDI_DOMINATORS);
    for (class loop* old : get_loops(origin_)) {
      if (!old || !old->header || old->num == 0) continue;
      class loop* copy = of(old->header)->loop_father;
      if (copy->header == of(old->header)) copy_loop_info(old, copy);
    }
  }

  function* origin_;
  Counterparts& map_;
  std::vector<basic_block> blocks_;  // by the origin's index
  hash_map<gimple*, gimple*> stmts_;
  std::unique_ptr<hash_map<void*, void*>> regions_;  // and landing pads
};

}  // namespace

void clone_body(const Snapshot& origin, basic_block first, Counterparts& map, Snapshot& clone) {
  BodyCloner cloner(origin.fn, map);
  cloner.copy(first);
  for (basic_block bb : origin.blocks) clone.blocks.push_back(cloner.of(bb));
  for (gimple* stmt : origin.stmts) clone.stmts.push_back(cloner.of(stmt));
}

}  // namespace gimbal
