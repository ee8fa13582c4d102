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
  bool last = n + 1 == gimple_call_num_args(call);
  // The element to insert is a const parameter too.
  if (!last && strstr(IDENTIFIER_POINTER(DECL_NAME(gimple_call_fndecl(call))), "vec_set"))
    return false;
  if (!DECL_IN_SYSTEM_HEADER(cfun->decl))
    return last && !TYPE_UNSIGNED(TREE_TYPE(arg)) &&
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

bool only_fails(basic_block bb) {
  gimple* first = gsi_stmt(gsi_start_nondebug_after_labels_bb(bb));
  tree callee = first && is_gimple_call(first) ? gimple_call_fndecl(first) : nullptr;
  return callee && (is_reported_call(first) || (DECL_EXTERNAL(callee) && !gimple_call_lhs(first) &&
                                                gimple_call_num_args(first) == 0));
}

cgraph_node* body_called_by(gimple* stmt) {
  tree callee = is_gimple_call(stmt) ? gimple_call_fndecl(stmt) : nullptr;
  cgraph_node* node = callee ? cgraph_node::get(callee) : nullptr;
  if (node) node = node->ultimate_alias_target();
  return node && node->has_gimple_body_p() ? node : nullptr;
}

tree root(tree value) {
  for (int steps = 0; steps < 32; steps++) {
    if (handled_component_p(value) || TREE_CODE(value) == ADDR_EXPR ||
        TREE_CODE(value) == MEM_REF) {
      value = TREE_OPERAND(value, 0);
      continue;
    }
    gimple* def = TREE_CODE(value) == SSA_NAME ? SSA_NAME_DEF_STMT(value) : nullptr;
    if (!def || !is_gimple_assign(def) || gimple_vuse(def) ||
        !POINTER_TYPE_P(TREE_TYPE(gimple_assign_rhs1(def))))
      break;
    value = gimple_assign_rhs1(def);
  }
  return value;
}

Fallback::Fallback() : blocks_(last_basic_block_for_fn(cfun)) {
  std::vector<int> order(n_basic_blocks_for_fn(cfun));
  order.resize(pre_and_rev_post_order_compute_fn(cfun, nullptr, order.data(), false));
  blocks_[single_succ(ENTRY_BLOCK_PTR_FOR_FN(cfun))->index] = true;
  for (int index : order)
    if (blocks_[index]) visit(BASIC_BLOCK_FOR_FN(cfun, index));
}

tree Fallback::number(tree value) const {
  if (TREE_CODE(value) == INTEGER_CST) return value;
  auto known = numbers_.find(value);
  return known != numbers_.end() ? known->second : nullptr;
}

tree Fallback::evaluate(tree_code code, tree type, tree left, tree right) const {
  tree x = number(left), y = right ? number(right) : nullptr, folded = nullptr;
  switch (get_gimple_rhs_class(code)) {
    case GIMPLE_SINGLE_RHS: return x;
    case GIMPLE_UNARY_RHS: folded = x ? const_unop(code, type, x) : nullptr; break;
    case GIMPLE_BINARY_RHS:
      for (tree known : {x, y})
        if (known && ((code == BIT_AND_EXPR && integer_zerop(known)) ||
                      (code == BIT_IOR_EXPR && integer_all_onesp(known))))
          return known;
      folded = x && y ? const_binop(code, type, x, y) : nullptr;
      break;
    default: break;
  }
  return folded && TREE_CODE(folded) == INTEGER_CST ? folded : nullptr;
}

tree Fallback::result(gimple* stmt) const {
  if (gimple_call_builtin_p(stmt, BUILT_IN_CONSTANT_P))
    return number(gimple_call_arg(stmt, 0)) ? integer_one_node : integer_zero_node;
  if (gimple_call_builtin_p(stmt, BUILT_IN_EXPECT)) return number(gimple_call_arg(stmt, 0));
  if (is_gimple_assign(stmt))
    return evaluate(gimple_assign_rhs_code(stmt), TREE_TYPE(gimple_assign_lhs(stmt)),
                    gimple_assign_rhs1(stmt), gimple_assign_rhs2(stmt));
  gphi* phi = dyn_cast<gphi*>(stmt);
  if (!phi || heads_loop(gimple_bb(phi))) return nullptr;
  tree common = nullptr;
  for (edge e : gimple_bb(phi)->preds) {
    if (!takes(e)) continue;
    tree arg = number(PHI_ARG_DEF_FROM_EDGE(phi, e));
    if (!arg || (common && !tree_int_cst_equal(common, arg))) return nullptr;
    common = arg;
  }
  return common;
}

void Fallback::visit(basic_block bb) {
  auto note = [&](gimple* stmt) {
    tree name = is_a<gphi*>(stmt) ? gimple_phi_result(stmt) : gimple_get_lhs(stmt);
    if (!name || TREE_CODE(name) != SSA_NAME || !INTEGRAL_TYPE_P(TREE_TYPE(name))) return;
    if (tree n = result(stmt)) numbers_[name] = n;
  };
  each_real_phi(bb, note);
  each_real_stmt(bb, note);
  edge only = nullptr;
  if (gcond* test = safe_dyn_cast<gcond*>(last_real_stmt(bb)))
    if (tree n = evaluate(gimple_cond_code(test), boolean_type_node, gimple_cond_lhs(test),
                          gimple_cond_rhs(test)))
      only = EDGE_SUCC(bb, bool(EDGE_SUCC(bb, 0)->flags & EDGE_TRUE_VALUE) == integer_zerop(n));
  if (only && only_fails(only->dest)) failures.push_back(std::exchange(only, nullptr)->dest);
  for (edge e : bb->succs)
    if (!only || e == only) edges_.insert(e), blocks_[e->dest->index] = true;
}

}  // namespace gimbal
