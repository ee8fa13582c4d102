#include "patch_debug.h"

#include "model.h"

namespace gimbal {
namespace {

void insert_all(gimple_stmt_iterator before, std::vector<gimple*>& stmts) {
  for (gimple* stmt : stmts)
    gsi_insert_before_without_update(&before, unlinked(stmt), GSI_SAME_STMT);
  stmts.clear();
}

}  // namespace

void discard_stmt(gimple* stmt) {
  gimple_set_bb(stmt, nullptr);
  delink_stmt_imm_use(stmt);
  remove_stmt_from_eh_lp(stmt);
  gimple_remove_stmt_histograms(cfun, stmt);
}

void restore_debug_stmts(const OldBlock& block, hash_map<gimple*, gimple*>& successors) {
  std::vector<gimple*> pending;
  basic_block tail = block.bb;
  for (gimple* stmt : block.stmts) {
    if (is_gimple_debug(stmt)) {
      pending.push_back(stmt);
      continue;
    }
    gimple** successor = successors.get(stmt);
    if (!successor) continue;
    // They follow a statement into the pieces of a split block, but not when it is hoisted.
    basic_block home = gimple_bb(*successor);
    if (block.bb && !dominated_by_p(CDI_DOMINATORS, home, block.bb)) continue;
    insert_all(gsi_for_stmt(*successor), pending);
    tail = home;
  }
  if (!tail) {
    for (gimple* stmt : pending) discard_stmt(stmt);
    return;
  }
  auto end = gsi_last_bb(tail);
  if (!gsi_end_p(end) && !ends_block(gsi_stmt(end))) gsi_next(&end);
  insert_all(end, pending);
}

void reset_stale_bindings(const_bitmap dead) {
  std::vector<bool> passed(num_ssa_names);
  auto available = [&](tree name, basic_block bb) {
    if (SSA_NAME_IS_DEFAULT_DEF(name)) return true;
    if (bitmap_bit_p(dead, SSA_NAME_VERSION(name))) return false;
    gimple* definition = SSA_NAME_DEF_STMT(name);
    if (gimple_bb(definition) != bb)
      return dominated_by_p(CDI_DOMINATORS, bb, gimple_bb(definition));
    return is_a<gphi*>(definition) || passed[SSA_NAME_VERSION(name)];
  };
  basic_block bb;
  FOR_EACH_BB_FN (bb, cfun) {
    for (auto at = gsi_start_bb(bb); !gsi_end_p(at); gsi_next(&at)) {
      gimple* stmt = gsi_stmt(at);
      ssa_op_iter operands;
      tree name;
      FOR_EACH_SSA_TREE_OPERAND (name, stmt, operands, SSA_OP_DEF)
        passed[SSA_NAME_VERSION(name)] = true;
      if (!gimple_debug_bind_p(stmt)) continue;
      bool stale = false;
      FOR_EACH_SSA_TREE_OPERAND (name, stmt, operands, SSA_OP_USE) stale |= !available(name, bb);
      if (!stale) continue;
      gimple_debug_bind_reset_value(stmt);
      update_stmt(stmt);
    }
  }
}

}  // namespace gimbal
