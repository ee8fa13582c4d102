#include "patch_expect.h"

namespace gimbal {
namespace {

bool is_expect(gimple* stmt) {
  tree callee = is_gimple_call(stmt) ? gimple_call_fndecl(stmt) : nullptr;
  return callee && fndecl_built_in_p(callee, BUILT_IN_EXPECT);
}

// The constant that a value is expected to be, through a few conversions and comparisons, or null.
tree expected(tree value, int depth) {
  if (TREE_CODE(value) == INTEGER_CST) return value;
  if (TREE_CODE(value) != SSA_NAME || depth == 0) return nullptr;
  gimple* stmt = SSA_NAME_DEF_STMT(value);
  if (stmt && is_expect(stmt)) return expected(gimple_call_arg(stmt, 1), 0);
  if (!stmt || !is_gimple_assign(stmt)) return nullptr;
  tree_code code = gimple_assign_rhs_code(stmt);
  tree first = expected(gimple_assign_rhs1(stmt), depth - 1);
  if (first && CONVERT_EXPR_CODE_P(code)) return fold_convert(TREE_TYPE(value), first);
  if (!first || TREE_CODE_CLASS(code) != tcc_comparison) return nullptr;
  tree second = expected(gimple_assign_rhs2(stmt), 0);
  return second ? fold_binary(code, TREE_TYPE(value), first, second) : nullptr;
}

void weigh(gcond* test) {
  tree left = expected(gimple_cond_lhs(test), 4), right = expected(gimple_cond_rhs(test), 0);
  if (!left || !right || profile_status_for_fn(cfun) == PROFILE_ABSENT) return;
  edge likely, other;
  extract_true_false_edges_from_block(gimple_bb(test), &likely, &other);
  if (integer_zerop(fold_build2(gimple_cond_code(test), boolean_type_node, left, right)))
    std::swap(likely, other);
  likely->probability =
      profile_probability::guessed_always().apply_scale(param_builtin_expect_probability, 100);
  other->probability = likely->probability.invert();
}

}  // namespace

void use_expectations(const std::vector<gimple*>& stmts) {
  if (!after_ipa() || std::none_of(stmts.begin(), stmts.end(), is_expect)) return;
  for (gimple* stmt : stmts)
    if (gcond* test = dyn_cast<gcond*>(stmt)) weigh(test);
  for (gimple* stmt : stmts) {
    if (!is_expect(stmt)) continue;
    tree result = gimple_call_lhs(stmt);
    auto at = gsi_for_stmt(stmt);
    if (result)
      gsi_replace(&at, gimple_build_assign(result, gimple_call_arg(stmt, 0)), false);
    else
      gsi_remove(&at, true);
  }
}

}  // namespace gimbal
