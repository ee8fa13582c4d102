// A clone starts out as neither const nor pure, since a patch may give it loads and stores.
#include "clone.h"

namespace gimbal {
namespace {

bool is_outside_frame(tree operand) {
  if (!DECL_P(operand) && !REFERENCE_CLASS_P(operand)) return false;
  tree base = get_base_address(operand);
  return TREE_CODE(base) != SSA_NAME && !auto_var_in_fn_p(base, cfun->decl);
}

// Whether a function that is const, or else pure, may have this statement.
bool fits_purity(gimple* stmt, bool is_const) {
  if (!gimple_vuse(stmt) || is_a<greturn*>(stmt)) return true;
  if (gimple_has_volatile_ops(stmt) || is_a<gasm*>(stmt)) return false;
  if (is_gimple_call(stmt) && gimple_call_fndecl(stmt) != cfun->decl &&
      !(gimple_call_flags(stmt) & (is_const ? ECF_CONST : ECF_CONST | ECF_PURE)))
    return false;
  unsigned checked = is_const ? gimple_num_ops(stmt) : 1;  // the first is the one that is written
  for (unsigned i = 0; i < checked; i++)
    if (gimple_op(stmt, i) && is_outside_frame(gimple_op(stmt, i))) return false;
  return true;
}

}  // namespace

void match_purity(tree origin, const std::vector<gimple*>& copied) {
  if (!TREE_READONLY(origin) && !DECL_PURE_P(origin)) return;
  std::unordered_set<gimple*> old(copied.begin(), copied.end());
  bool is_const = TREE_READONLY(origin), is_pure = true;
  basic_block bb;
  FOR_EACH_BB_FN (bb, cfun) {
    each_real_stmt(bb, [&](gimple* stmt) {
      if (old.count(stmt)) return;
      is_const &= fits_purity(stmt, true);
      is_pure &= fits_purity(stmt, false);
    });
  }
  if (!is_pure) return;
  tree decl = cfun->decl;
  TREE_READONLY(decl) = is_const;
  DECL_PURE_P(decl) = !is_const;
  DECL_LOOPING_CONST_OR_PURE_P(decl) = DECL_LOOPING_CONST_OR_PURE_P(origin);
  for (cgraph_edge* call = cgraph_node::get(decl)->callers; call; call = call->next_caller) {
    InFunction scope(DECL_STRUCT_FUNCTION(call->caller->decl));
    update_stmt(call->call_stmt);  // it no longer writes memory
  }
}

}  // namespace gimbal
