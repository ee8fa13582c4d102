#include "folding_demands.h"

namespace gimbal {
namespace {

bool allows_only_constants(const char* constraint) {
  for (const char* p = constraint; *p; p += CONSTRAINT_LEN(*p, p)) {
    if (ISDIGIT(*p) || strchr("gX[{", *p)) return false;
    constraint_num letter = lookup_constraint(p);
    if (insn_extra_register_constraint(letter) || insn_extra_memory_constraint(letter) ||
        insn_extra_special_memory_constraint(letter) || insn_extra_address_constraint(letter))
      return false;
    if (strnlen(p, CONSTRAINT_LEN(*p, p)) < size_t(CONSTRAINT_LEN(*p, p))) break;
  }
  return true;
}

// GCC does not say which arguments of a target's builtin are immediates. Its headers pass those
// as const or enum parameters, and elsewhere one is the last int after some vectors.
bool is_immediate(gcall* call, unsigned n) {
  tree arg = gimple_call_arg(call, n);
  if (TREE_CODE(arg) != SSA_NAME || !INTEGRAL_TYPE_P(TREE_TYPE(arg)) || after_ipa()) return false;
  if (!DECL_IN_SYSTEM_HEADER(cfun->decl))
    return n + 1 == gimple_call_num_args(call) && !TYPE_UNSIGNED(TREE_TYPE(arg)) &&
           VECTOR_TYPE_P(TREE_TYPE(gimple_call_arg(call, 0)));
  // Through a cast or a mask.
  for (gimple* def = SSA_NAME_DEF_STMT(arg);
       is_gimple_assign(def) && TREE_CODE(gimple_assign_rhs1(def)) == SSA_NAME;
       def = SSA_NAME_DEF_STMT(arg))
    arg = gimple_assign_rhs1(def);
  tree param = SSA_NAME_IS_DEFAULT_DEF(arg) ? SSA_NAME_VAR(arg) : nullptr;
  return param && (TREE_READONLY(param) || TREE_CODE(TREE_TYPE(param)) == ENUMERAL_TYPE);
}

// Whether a value is returned, stored or passed on, rather than only tested.
bool is_kept(tree value, int depth = 0) {
  if (!value || TREE_CODE(value) != SSA_NAME) return value != nullptr;
  use_operand_p use;
  imm_use_iterator uses;
  FOR_EACH_IMM_USE_FAST(use, uses, value) {
    gimple* user = USE_STMT(use);
    if (is_gimple_assign(user) || gimple_call_builtin_p(user, BUILT_IN_EXPECT)) {
      if (depth < 4 && is_kept(gimple_get_lhs(user), depth + 1)) return true;
    } else if (is_gimple_call(user) || is_a<greturn*>(user)) {
      return true;
    }
  }
  return false;
}

bool must_be_constant(gcall* call, unsigned n) {
  tree callee = gimple_call_fndecl(call);
  if (DECL_BUILT_IN_CLASS(callee) == BUILT_IN_MD) return is_immediate(call, n);
  if (DECL_BUILT_IN_CLASS(callee) != BUILT_IN_NORMAL) return false;
  switch (DECL_FUNCTION_CODE(callee)) {
    case BUILT_IN_PREFETCH: return n > 0;
    case BUILT_IN_FRAME_ADDRESS:
    case BUILT_IN_RETURN_ADDRESS:
    case BUILT_IN_EH_RETURN_DATA_REGNO: return true;
    case BUILT_IN_CONSTANT_P: return is_kept(gimple_call_lhs(call));
    default: return false;
  }
}

// Before there was the attribute `error`, programs called a function that nothing defines.
bool only_fails(basic_block bb) {
  gimple* first = gsi_stmt(gsi_start_nondebug_after_labels_bb(bb));
  tree callee = first && is_gimple_call(first) ? gimple_call_fndecl(first) : nullptr;
  return callee && (is_reported_call(first) || (DECL_EXTERNAL(callee) && !gimple_call_lhs(first) &&
                                                gimple_call_num_args(first) == 0));
}

}  // namespace

std::vector<tree> constant_operands(gimple* stmt) {
  std::vector<tree> operands;
  if (gasm* text = dyn_cast<gasm*>(stmt)) {
    for (unsigned i = 0; i < gimple_asm_ninputs(text); i++) {
      tree input = gimple_asm_input_op(text, i);
      if (allows_only_constants(TREE_STRING_POINTER(TREE_VALUE(TREE_PURPOSE(input)))))
        operands.push_back(TREE_VALUE(input));
    }
  } else if (gcall* call = dyn_cast<gcall*>(stmt); call && gimple_call_fndecl(call)) {
    for (unsigned i = 0; i < gimple_call_num_args(call); i++)
      if (must_be_constant(call, i)) operands.push_back(gimple_call_arg(call, i));
  }
  operands.erase(std::remove_if(operands.begin(), operands.end(), is_gimple_min_invariant),
                 operands.end());
  return operands;
}

bool is_reported_call(gimple* stmt) {
  tree callee = is_gimple_call(stmt) ? gimple_call_fndecl(stmt) : nullptr;
  return callee && (lookup_attribute("error", DECL_ATTRIBUTES(callee)) ||
                    lookup_attribute("warning", DECL_ATTRIBUTES(callee)));
}

Fallback::Fallback() : blocks_(last_basic_block_for_fn(cfun)) {
  std::vector<int> order(n_basic_blocks_for_fn(cfun));
  order.resize(pre_and_rev_post_order_compute_fn(cfun, nullptr, order.data(), false));
  blocks_[single_succ(ENTRY_BLOCK_PTR_FOR_FN(cfun))->index] = true;
  for (int index : order)
    if (blocks_[index]) visit(BASIC_BLOCK_FOR_FN(cfun, index));
}

Fallback::Number Fallback::number(tree value) const {
  if (integer_zerop(value) || integer_onep(value)) return integer_onep(value);
  auto known = numbers_.find(value);
  return known != numbers_.end() ? Number(known->second) : Number();
}

Fallback::Number Fallback::evaluate(tree_code code, tree left, tree right) const {
  Number x = number(left), y = right ? number(right) : Number();
  bool is_bool = TREE_CODE(TREE_TYPE(left)) == BOOLEAN_TYPE;
  switch (code) {
    case SSA_NAME:
    case INTEGER_CST:
    CASE_CONVERT:
      return x;
    case BIT_NOT_EXPR: return x && is_bool ? Number(!*x) : Number();
    case BIT_AND_EXPR: return x == false || y == false ? Number(false) : x == y ? x : Number();
    case BIT_IOR_EXPR:
      return is_bool && (x == true || y == true) ? Number(true) : x == y ? x : Number();
    case EQ_EXPR: return x && y ? Number(x == y) : Number();
    case NE_EXPR:
    case BIT_XOR_EXPR: return x && y ? Number(x != y) : Number();
    default: return {};
  }
}

Fallback::Number Fallback::result(gimple* stmt) const {
  if (gimple_call_builtin_p(stmt, BUILT_IN_CONSTANT_P)) return false;
  if (gimple_call_builtin_p(stmt, BUILT_IN_EXPECT)) return number(gimple_call_arg(stmt, 0));
  if (is_gimple_assign(stmt))
    return evaluate(gimple_assign_rhs_code(stmt), gimple_assign_rhs1(stmt),
                    gimple_assign_rhs2(stmt));
  gphi* phi = dyn_cast<gphi*>(stmt);
  if (!phi || heads_loop(gimple_bb(phi))) return {};
  Number common;
  for (edge e : gimple_bb(phi)->preds) {
    if (!takes(e)) continue;
    Number arg = number(PHI_ARG_DEF_FROM_EDGE(phi, e));
    if (!arg || (common && common != arg)) return {};
    common = arg;
  }
  return common;
}

void Fallback::visit(basic_block bb) {
  auto note = [&](gimple* stmt) {
    tree name = is_a<gphi*>(stmt) ? gimple_phi_result(stmt) : gimple_get_lhs(stmt);
    if (!name || TREE_CODE(name) != SSA_NAME) return;
    if (Number n = result(stmt)) numbers_[name] = *n;
  };
  each_real_phi(bb, note);
  each_real_stmt(bb, note);
  edge only = nullptr;
  if (gcond* test = safe_dyn_cast<gcond*>(last_real_stmt(bb)))
    if (Number n = evaluate(gimple_cond_code(test), gimple_cond_lhs(test), gimple_cond_rhs(test)))
      only = EDGE_SUCC(bb, bool(EDGE_SUCC(bb, 0)->flags & EDGE_TRUE_VALUE) != *n);
  if (only && only_fails(only->dest)) failures.push_back(std::exchange(only, nullptr)->dest);
  for (edge e : bb->succs)
    if (!only || e == only) edges_.insert(e), blocks_[e->dest->index] = true;
}

}  // namespace gimbal
