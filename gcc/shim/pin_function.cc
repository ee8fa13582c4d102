// The blocks, statements and loops of a View. The function need not be the current one.
#include "model.h"
#include "names.h"
#include "pin_view.h"

namespace gimbal::pin {
namespace {

// PIN's number for a code is its place in a list, or else the list's length.
unsigned place_in(std::initializer_list<tree_code> codes, tree_code code) {
  return std::find(codes.begin(), codes.end(), code) - codes.begin();
}

unsigned expression_code(tree_code code) {
  return place_in({PLUS_EXPR, MINUS_EXPR, MULT_EXPR, POINTER_PLUS_EXPR, MIN_EXPR, MAX_EXPR,
                   BIT_IOR_EXPR, BIT_XOR_EXPR, BIT_AND_EXPR, LSHIFT_EXPR, RSHIFT_EXPR, NOP_EXPR},
                  code);
}

unsigned condition_code(tree_code code) {
  return place_in({LT_EXPR, LE_EXPR, GT_EXPR, GE_EXPR, LTGT_EXPR, EQ_EXPR, NE_EXPR}, code);
}

bool has_gimple_graph(function* fn) {
  return (fn->curr_properties & (PROP_cfg | PROP_rtl)) == PROP_cfg && fn->cfg &&
         basic_block_info_for_fn(fn) && !TREE_ASM_WRITTEN(fn->decl);
}

}  // namespace

void View::put_function(Writer& out, function* fn) {
  using namespace lk::PinFunction;
  put(out, f_declared_inline, DECL_DECLARED_INLINE_P(fn->decl));
  if (TREE_CODE(TREE_TYPE(fn->decl)) == FUNCTION_TYPE) put(out, f_type, type(TREE_TYPE(fn->decl)));
  if (!has_gimple_graph(fn)) return;
  basic_block bb;
  FOR_ALL_BB_FN(bb, fn) {
    Writer message(out, f_blocks);
    put_block(message, fn, bb);
  }
  put(out, f_has_dominators, dom_info_available_p(fn, CDI_DOMINATORS));
  put(out, f_has_post_dominators, dom_info_available_p(fn, CDI_POST_DOMINATORS));
  if (gimple_in_ssa_p(fn)) {
    Ids versions = {vec_safe_length(SSANAMES(fn))};
    for (tree name : fn->gimple_df->free_ssanames) versions.push_back(SSA_NAME_VERSION(name));
    std::reverse(versions.begin(), versions.end());
    put(out, f_free_versions, versions);
    put(out, f_memory, value(gimple_vop(fn)));
  }
  if (!loops_for_fn(fn)) return;
  put_loop(out, loops_for_fn(fn)->tree_root);
  put(out, f_next_loop, number_of_loops(fn));
  put(out, f_records_exits, loops_state_satisfies_p(fn, LOOPS_HAVE_RECORDED_EXITS));
}

void View::put_loop(Writer& out, class loop* loop) {
  using namespace lk::PinLoop;
  {
    Writer message(out, lk::PinFunction::f_loops);
    put(message, f_id, registry_.id(Registry::kLoop, loop));
    put(message, f_number, loop->num);
    put(message, f_parent, registry_.id(Registry::kLoop, loop_outer(loop)));
    put(message, f_header, block(loop->header));
    put(message, f_latch, block(loop->latch));
  }
  for (class loop* inner = loop->inner; inner; inner = inner->next) put_loop(out, inner);
}

void View::put_block(Writer& out, function* fn, basic_block bb) {
  using namespace lk::PinBlock;
  put(out, f_id, block(bb));
  if (loops_for_fn(fn)) put(out, f_loop, registry_.id(Registry::kLoop, bb->loop_father));
  Handles preds;
  for (edge e : bb->preds) preds.push_back(block(e->src));
  put_handles(out, f_preds, preds);
  for (edge e : bb->succs) {
    Writer message(out, f_succs);
    put(message, lk::PinEdge::f_to, block(e->dest));
    put(message, lk::PinEdge::f_kind, edge_kind(e));
  }
  if (bb->index < NUM_FIXED_BLOCKS) return;
  for (auto at = gsi_start_phis(bb); !gsi_end_p(at); gsi_next(&at))
    put_stmt(out, f_phis, fn, at.phi());
  for (auto at = gsi_start_bb(bb); !gsi_end_p(at); gsi_next(&at))
    if (!is_gimple_debug(gsi_stmt(at))) put_stmt(out, f_stmts, fn, gsi_stmt(at));
}

void View::put_stmt(Writer& block, unsigned field, function* fn, gimple* stmt) {
  using namespace lk::PinStmt;
  Writer out(block, field);
  Handles operands;
  put(out, f_id, registry_.id(Registry::kStmt, stmt));
  put(out, f_code, describe_stmt(out, fn, stmt, operands));
  put_handles(out, f_operands, operands);
  if (gimple_in_ssa_p(fn) && gimple_has_ops(stmt)) put_ssa_operands(out, stmt);
}

void View::put_ssa_operands(Writer& out, gimple* stmt) {
  using namespace lk::PinStmt;
  for (auto [field, which] : {std::pair(f_uses, SSA_OP_USE), {f_defs, SSA_OP_DEF}}) {
    Handles names;
    ssa_op_iter at;
    tree name;
    FOR_EACH_SSA_TREE_OPERAND (name, stmt, at, which) names.push_back(value(name));
    put_handles(out, field, names);
  }
  put(out, f_vuse, value(gimple_vuse(stmt)));
  put(out, f_vdef, value(gimple_vdef(stmt)));
}

unsigned View::describe_stmt(Writer& out, function* fn, gimple* stmt, Handles& operands) {
  using namespace lk::PinStmt;
  auto add = [&](tree operand) { operands.push_back(value(operand)); };
  auto with_all_operands = [&](Code code) {
    for (unsigned i = 0; i < gimple_num_ops(stmt); i++) add(gimple_op(stmt, i));
    return code;
  };
  auto numbers = [&](Ids list) { put(out, f_numbers, list); };
  switch (gimple_code(stmt)) {
    case GIMPLE_ASSIGN:
      numbers({expression_code(gimple_assign_rhs_code(stmt))});
      return with_all_operands(kASSIGN);
    case GIMPLE_CALL:
      for (unsigned i = 0; i < gimple_call_num_args(stmt); i++) add(gimple_call_arg(stmt, i));
      put(out, f_result, value(gimple_call_lhs(stmt)));
      put(out, f_text, plain_name(gimple_call_fndecl(stmt)));
      return kCALL;
    case GIMPLE_PHI:
      for (unsigned i = 0; i < gimple_phi_num_args(stmt); i++) add(gimple_phi_arg_def(stmt, i));
      put(out, f_result, value(gimple_phi_result(stmt)));
      numbers({gimple_phi_capacity(stmt)});
      return kPHI;
    case GIMPLE_COND:
      add(gimple_cond_lhs(stmt));
      add(gimple_cond_rhs(stmt));
      numbers({condition_code(gimple_cond_code(stmt))});
      return kCOND;
    case GIMPLE_SWITCH: {
      gswitch* cases = as_a<gswitch*>(stmt);
      Handles targets;
      for (unsigned i = 0; i < gimple_switch_num_labels(cases); i++)
        targets.push_back(block(gimple_switch_label_bb(fn, cases, i)));
      put_handles(out, f_targets, targets);
      return with_all_operands(kSWITCH);
    }
    case GIMPLE_ASM: {
      gasm* text = as_a<gasm*>(stmt);
      for (unsigned i = 0; i < gimple_asm_ninputs(text); i++) add(gimple_asm_input_op(text, i));
      for (unsigned i = 0; i < gimple_asm_noutputs(text); i++) add(gimple_asm_output_op(text, i));
      for (unsigned i = 0; i < gimple_asm_nclobbers(text); i++) add(gimple_asm_clobber_op(text, i));
      numbers({gimple_asm_ninputs(text), gimple_asm_noutputs(text), gimple_asm_nclobbers(text)});
      put(out, f_text, gimple_asm_string(text));
      return kASM;
    }
    case GIMPLE_TRANSACTION: {
      gtransaction* transaction = as_a<gtransaction*>(stmt);
      add(gimple_transaction_label_norm(transaction));
      add(gimple_transaction_label_uninst(transaction));
      add(gimple_transaction_label_over(transaction));
      return kTRANSACTION;
    }
    case GIMPLE_RESX: numbers({Id(gimple_resx_region(as_a<gresx*>(stmt)))}); return kRESX;
    case GIMPLE_EH_DISPATCH:
      numbers({Id(gimple_eh_dispatch_region(as_a<geh_dispatch*>(stmt)))});
      return kDISPATCH;
    case GIMPLE_GOTO: return with_all_operands(kGOTO);
    case GIMPLE_LABEL: return with_all_operands(kLABEL);
    case GIMPLE_NOP: return kNOP;
    case GIMPLE_RETURN: return kRETURN;
    default: return kOTHER;
  }
}

}  // namespace gimbal::pin
