#include "model.h"

#include "names.h"

namespace gimbal {
namespace {

constexpr std::pair<tree_code, pb::Op> kOps[] = {
    {PLUS_EXPR, pb::kOP_ADD},
    {MINUS_EXPR, pb::kOP_SUB},
    {MULT_EXPR, pb::kOP_MUL},
    {POINTER_PLUS_EXPR, pb::kOP_PTR_ADD},
    {POINTER_DIFF_EXPR, pb::kOP_PTR_DIFF},
    {EQ_EXPR, pb::kOP_EQ},
    {NE_EXPR, pb::kOP_NE},
    {LT_EXPR, pb::kOP_LT},
    {LE_EXPR, pb::kOP_LE},
    {GT_EXPR, pb::kOP_GT},
    {GE_EXPR, pb::kOP_GE},
    {BIT_AND_EXPR, pb::kOP_AND},
    {BIT_IOR_EXPR, pb::kOP_OR},
    {BIT_XOR_EXPR, pb::kOP_XOR},
    {LSHIFT_EXPR, pb::kOP_SHL},
    {RSHIFT_EXPR, pb::kOP_SHR},
    {TRUNC_DIV_EXPR, pb::kOP_DIV},
    {EXACT_DIV_EXPR, pb::kOP_DIV},
    {RDIV_EXPR, pb::kOP_DIV},
    {TRUNC_MOD_EXPR, pb::kOP_REM},
    {NEGATE_EXPR, pb::kOP_NEG},
    {BIT_NOT_EXPR, pb::kOP_NOT},
    {ABS_EXPR, pb::kOP_ABS},
    {MIN_EXPR, pb::kOP_MIN},
    {MAX_EXPR, pb::kOP_MAX},
    {COND_EXPR, pb::kOP_SELECT},
};

pb::Op assign_op(gimple* stmt) {
  tree lhs = gimple_assign_lhs(stmt), rhs = gimple_assign_rhs1(stmt);
  if (TREE_CODE(lhs) != SSA_NAME) return gimple_clobber_p(stmt) ? pb::kOP_CLOBBER : pb::kOP_STORE;
  if (gimple_assign_single_p(stmt)) {
    if (is_place(rhs)) return pb::kOP_LOAD;
    bool plain = TREE_CODE(rhs) == SSA_NAME || TREE_CODE(rhs) == ADDR_EXPR || CONSTANT_CLASS_P(rhs);
    return plain ? pb::kOP_COPY : pb::kOP_OPAQUE;
  }
  switch (tree_code code = gimple_assign_rhs_code(stmt)) {
  CASE_CONVERT:
  case FLOAT_EXPR:
  case FIX_TRUNC_EXPR: {
    // GCC keeps the low bit, where a C cast would compare with zero.
    tree from = TREE_TYPE(rhs);
    bool truncates = TREE_CODE(TREE_TYPE(lhs)) == BOOLEAN_TYPE && TREE_CODE(from) != BOOLEAN_TYPE;
    return truncates ? pb::kOP_OPAQUE : pb::kOP_CONVERT;
  }
  case COND_EXPR:  // before GCC 13 it can hold its comparison
    return COMPARISON_CLASS_P(rhs) ? pb::kOP_OPAQUE : pb::kOP_SELECT;
    default: return code_op(code);
  }
}

bool receives_abnormal_jumps(gcall* call) {
  return (gimple_call_flags(call) & ECF_RETURNS_TWICE) ||
         gimple_call_internal_p(call, IFN_ABNORMAL_DISPATCHER) ||
         gimple_call_builtin_p(call, BUILT_IN_SETJMP_RECEIVER);
}

bool is_unique_call(gcall* call) {
  if (receives_abnormal_jumps(call) || gimple_call_builtin_p(call, BUILT_IN_SETJMP_SETUP))
    return true;
  if (!gimple_call_internal_p(call)) return false;
  std::string_view name = internal_fn_name(gimple_call_internal_fn(call));
  for (std::string_view prefix : {"UNIQUE", "GOMP_", "GOACC_", "LOOP_"})
    if (name.substr(0, prefix.size()) == prefix) return true;
  return false;
}

// Only a builtin that stands for a function of a library can be replaced by another.
bool has_fixed_callee(gcall* call) {
  tree callee = gimple_call_fndecl(call);
  if (gimple_call_va_arg_pack_p(call)) return true;
  if (!callee || !fndecl_built_in_p(callee)) return false;
  if (!fndecl_built_in_p(callee, BUILT_IN_NORMAL) || gimple_maybe_alloca_call_p(call)) return true;
  std::string_view name = symbol_name(callee).empty() ? plain_name(callee) : symbol_name(callee);
  for (std::string_view prefix : {"__builtin_", "__atomic_", "__sync_"})
    if (name.substr(0, prefix.size()) == prefix) return true;
  return false;
}

unsigned call_flags(gcall* call, bool first) {
  using namespace pb::Stmt;
  // GCC may know that a callee never returns and not yet have cut the block short.
  bool stops = gimple_call_noreturn_p(call) && last_real_stmt(gimple_bb(call)) == call &&
               !find_fallthru_edge(gimple_bb(call)->succs);
  tree callee = gimple_call_fndecl(call);
  return flag_if(stops, kNO_RETURN | kENDS_BLOCK) |
         flag_if(first && receives_abnormal_jumps(call), kSTARTS_BLOCK) |
         flag_if(is_unique_call(call), kUNIQUE) |
         flag_if(gimple_call_must_tail_p(call), kMUST_TAIL) |
         flag_if(has_fixed_callee(call), kFIXED_CALLEE) |
         flag_if(gimple_alloca_call_p(call) && gimple_call_alloca_for_var_p(call),
                 kVARIABLE_ARRAY) |
         flag_if(gimple_call_internal_p(call) || gimple_call_va_arg_pack_p(call) ||
                     (callee && fndecl_built_in_p(callee)),
                 kEXACT_ARGS);
}

}  // namespace

void stmt_slots(gimple* stmt, Slots& results, Slots& args) {
  switch (gimple_code(stmt)) {
    case GIMPLE_ASSIGN:
      results.safe_push(gimple_op_ptr(stmt, 0));
      if (gimple_clobber_p(stmt)) return;
      for (unsigned i = 1; i < gimple_num_ops(stmt); i++) args.safe_push(gimple_op_ptr(stmt, i));
      return;
    case GIMPLE_CALL:
      if (gimple_call_lhs(stmt)) results.safe_push(gimple_call_lhs_ptr(stmt));
      for (unsigned i = 0; i < gimple_call_num_args(stmt); i++)
        args.safe_push(gimple_call_arg_ptr(stmt, i));
      return;
    case GIMPLE_ASM: {
      gasm* text = as_a<gasm*>(stmt);
      for (unsigned i = 0; i < gimple_asm_noutputs(text); i++)
        results.safe_push(&TREE_VALUE(gimple_asm_output_op(text, i)));
      for (unsigned i = 0; i < gimple_asm_ninputs(text); i++)
        args.safe_push(&TREE_VALUE(gimple_asm_input_op(text, i)));
      return;
    }
    case GIMPLE_COND:
      args.safe_push(gimple_op_ptr(stmt, 0));
      args.safe_push(gimple_op_ptr(stmt, 1));
      return;
    case GIMPLE_SWITCH:
    case GIMPLE_RETURN:
    case GIMPLE_GOTO:
      if (gimple_op(stmt, 0)) args.safe_push(gimple_op_ptr(stmt, 0));
      return;
    default: return;
  }
}

void value_slots(tree value, Slots& args) {
  if (TREE_CODE(value) == CONSTRUCTOR) {
    for (unsigned i = 0; i < CONSTRUCTOR_NELTS(value); i++)
      args.safe_push(&CONSTRUCTOR_ELT(value, i)->value);
  } else if (TREE_CODE(value) == MEM_REF) {
    args.safe_push(&TREE_OPERAND(value, 0));
  } else if (EXPR_P(value)) {
    for (int i = 0; i < TREE_OPERAND_LENGTH(value); i++)
      if (tree part = TREE_OPERAND(value, i); part && TREE_CODE(part) != FIELD_DECL)
        args.safe_push(&TREE_OPERAND(value, i));
  }
}

bool is_place(tree value) {
  while (handled_component_p(value) || TREE_CODE(value) == WITH_SIZE_EXPR)
    value = TREE_OPERAND(value, 0);
  return DECL_P(value) || TREE_CODE(value) == STRING_CST || TREE_CODE(value) == MEM_REF ||
         TREE_CODE(value) == TARGET_MEM_REF;
}

pb::Op code_op(tree_code code) {
  for (auto [known, op] : kOps)
    if (known == code) return op;
  return pb::kOP_OPAQUE;
}

tree_code op_code(unsigned op, tree type) {
  if (op == pb::kOP_DIV && FLOAT_TYPE_P(type)) return RDIV_EXPR;
  for (auto [code, known] : kOps)
    if (known == op) return code;
  return ERROR_MARK;
}

pb::Op stmt_op(gimple* stmt) {
  switch (gimple_code(stmt)) {
    case GIMPLE_ASSIGN: return assign_op(stmt);
    case GIMPLE_PHI: return pb::kOP_PHI;
    case GIMPLE_CALL: return pb::kOP_CALL;
    case GIMPLE_ASM: return pb::kOP_ASM;
    case GIMPLE_COND: return pb::kOP_IF;
    case GIMPLE_SWITCH: return pb::kOP_SWITCH;
    case GIMPLE_RETURN: return pb::kOP_RETURN;
    default: return pb::kOP_OPAQUE;
  }
}

pb::Edge::Kind edge_kind(edge e) {
  using namespace pb::Edge;
  if (e->flags & EDGE_EH) return kEXCEPTION;
  if (e->flags & EDGE_ABNORMAL) return kABNORMAL;
  if (e->flags & EDGE_TRUE_VALUE) return kTRUE;
  if (e->flags & EDGE_FALSE_VALUE) return kFALSE;
  gimple* last = e->src->index == ENTRY_BLOCK ? nullptr : last_real_stmt(e->src);
  if (!last) return kNEXT;
  switch (gimple_code(last)) {
    case GIMPLE_SWITCH: return kCASE;
    case GIMPLE_ASM: return gimple_asm_nlabels(as_a<gasm*>(last)) ? kLABEL : kNEXT;
    case GIMPLE_TRANSACTION: return kLABEL;
    case GIMPLE_EH_DISPATCH: return e->flags & EDGE_FALLTHRU ? kNEXT : kLABEL;
    default: return is_gimple_omp(last) ? kLABEL : kNEXT;
  }
}

bool ends_life(gimple* stmt) {
#if GCCPLUGIN_VERSION_MAJOR >= 14
  return gimple_clobber_p(stmt, CLOBBER_STORAGE_END);
#elif GCCPLUGIN_VERSION_MAJOR >= 12
  return gimple_clobber_p(stmt, CLOBBER_EOL);
#else
  return gimple_clobber_p(stmt) && DECL_P(gimple_assign_lhs(stmt));
#endif
}

bool ends_block(gimple* stmt) {
  if (stmt_ends_bb_p(stmt) || lookup_stmt_eh_lp(stmt) > 0) return true;
  basic_block bb = gimple_bb(stmt);
  return last_real_stmt(bb) == stmt && has_abnormal_or_eh_outgoing_edge_p(bb);
}

unsigned stmt_flags(gimple* stmt, bool first) {
  using namespace pb::Stmt;
  bool reads = gimple_vuse(stmt) && (!is_gimple_assign(stmt) || gimple_assign_load_p(stmt));
  unsigned flags = flag_if(reads, kREADS) | flag_if(gimple_vdef(stmt), kWRITES) |
                   flag_if(gimple_has_side_effects(stmt), kSIDE_EFFECTS) |
                   flag_if(gimple_could_trap_p(stmt), kMAY_TRAP) |
                   flag_if(stmt_could_throw_p(cfun, stmt), kMAY_THROW) |
                   flag_if(ends_block(stmt), kENDS_BLOCK);
  switch (gimple_code(stmt)) {
    case GIMPLE_CALL: return flags | call_flags(as_a<gcall*>(stmt), first);
    case GIMPLE_ASM: return flags | kEXACT_ARGS;
    case GIMPLE_ASSIGN: return flags | flag_if(ends_life(stmt), kENDS_LIFE);
    case GIMPLE_COND:
    case GIMPLE_SWITCH:
    case GIMPLE_RETURN:
    case GIMPLE_GOTO:
    case GIMPLE_PREDICT:
    case GIMPLE_NOP: return flags;
    default: return flags | kSIDE_EFFECTS | kUNIQUE;  // resx, eh_dispatch, a transaction
  }
}

}  // namespace gimbal
