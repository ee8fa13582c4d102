// The blocks and statements of a snapshot.
#include "snapshot.h"

#include "abi.h"
#include "attributes.h"
#include "lives.h"
#include "model.h"
#include "names.h"
#include "registers.h"

namespace gimbal {
namespace {

// The blocks that can be reached, with the entry first and the rest as GCC has them.
std::vector<basic_block> visible_blocks() {
  basic_block entry = ENTRY_BLOCK_PTR_FOR_FN(cfun), first = single_succ(entry), bb;
  std::vector<bool> reached(last_basic_block_for_fn(cfun));
  reached[first->index] = reached[EXIT_BLOCK] = true;
  for (std::vector<basic_block> work = {first}; !work.empty();) {
    bb = work.back();
    work.pop_back();
    for (edge e : bb->succs)
      if (!reached[e->dest->index]) {
        reached[e->dest->index] = true;
        work.push_back(e->dest);
      }
  }
  std::vector<basic_block> blocks;
  if (!single_pred_p(first) || phi_nodes(first)) blocks.push_back(entry);
  blocks.push_back(first);
  FOR_EACH_BB_FN (bb, cfun)
    if (bb != first && reached[bb->index]) blocks.push_back(bb);
  return blocks;
}

bool has_loop_hints(basic_block bb) {
  class loop* loop = bb->loop_father;
  return loop && loop->header == bb &&
         (loop->safelen || loop->unroll || loop->simduid || loop->force_vectorize ||
          loop->dont_vectorize);
}

std::string_view opaque_name(gimple* stmt) {
  if (is_gimple_assign(stmt)) return get_tree_code_name(gimple_assign_rhs_code(stmt));
  return gimple_code_name[gimple_code(stmt)] + strlen("gimple_");
}

// What a patch may do with the current function.
unsigned permissions() {
  using namespace pb::Function;
  tree decl = cfun->decl;
  bool has_own_code = after_ipa() || (!DECL_EXTERNAL(decl) && may_take_address(decl));
  // The linker may take another unit's copy, and LTO may put the variable into another partition.
  bool stays_single = has_own_code && !DECL_COMDAT(decl) && !flag_generate_lto && !flag_tm &&
                      !lookup_attribute("omp declare simd", DECL_ATTRIBUTES(decl)) &&
                      !lookup_attribute("target_clones", DECL_ATTRIBUTES(decl));
  return flag_if(at_early() && !TREE_READONLY(decl) && !DECL_PURE_P(decl), kWRITES_ALLOWED) |
         flag_if(has_own_code && !cgraph_node::get(decl)->comdat_local_p(), kOWN_ADDRESS) |
         flag_if(after_ipa() || stays_single, kBLOCK_ADDRESSES) |
         flag_if(symtab->state == FINISHED, kNO_CONSTRUCTORS);
}

class FunctionEncoder {
 public:
  FunctionEncoder(Tables& tables, Snapshot& snapshot)
      : tables_(tables),
        snapshot_(snapshot),
        values_(tables, snapshot.values, value_bytes_),
        block_ids_(last_basic_block_for_fn(cfun)) {}

  std::string encode() {
    using namespace pb::Function;
    snapshot_.blocks = visible_blocks();
    Id count = 0;
    for (basic_block bb : snapshot_.blocks) block_ids_[bb->index] = ++count;

    std::string bytes, scratch;
    Writer out(bytes);
    put(out, f_self, tables_.global_id(cfun->decl));
    put(out, f_flags, snapshot_.flags = function_flags() | tables_.restrictions.flags());
    put_variables(out);
    for (basic_block bb : snapshot_.blocks)
      put_message(out, f_blocks, scratch, [&](Writer& block) { put_block(block, bb); });
    put_folded_calls(out);
    tables_.describe_types();
    put(out, f_type_count, snapshot_.type_count = tables_.type_count());
    put(out, f_global_count, snapshot_.global_count = tables_.global_count());
    bytes += value_bytes_;
    return bytes;
  }

 private:
  void put_variables(Writer& out) {
    Ids params;
    for (tree param = DECL_ARGUMENTS(cfun->decl); param; param = DECL_CHAIN(param)) {
      params.push_back(values_.param_id(param));
      put_variable(out, param);
    }
    put(out, pb::Function::f_params, params);
    for (tree var : declared_locals()) put_variable(out, var);
  }

  void put_variable(Writer& function, tree decl) {
    using namespace pb::Variable;
    Writer out(function, pb::Function::f_variables);
    put(out, f_name, plain_name(decl));
    put(out, f_type, tables_.type_id(TREE_TYPE(decl)));
    tables_.put_pos(out, f_pos, DECL_SOURCE_LOCATION(decl));
    put(out, f_param, TREE_CODE(decl) == PARM_DECL);
    put_annotations(out, f_annotations, decl);
    put_attribute_names(out, f_attributes, DECL_ATTRIBUTES(decl));
    put_declared(out, f_declared, DECL_ATTRIBUTES(decl));
  }

  void put_folded_calls(Writer& function) {
    for (const FoldedCall& call : tables_.folded_calls.of(cfun->decl)) {
      Writer out(function, pb::Function::f_folded_calls);
      put(out, pb::FoldedCall::f_callee, tables_.global_id(call.callee));
      tables_.put_pos(out, pb::FoldedCall::f_pos, call.where);
    }
  }

  void put_block(Writer& out, basic_block bb) {
    if (bb->index != ENTRY_BLOCK) {
      each_real_phi(bb, [&](gphi* phi) { put_stmt(out, phi, false); });
      bool first = true;
      each_real_stmt(bb, [&](gimple* stmt) { put_stmt(out, stmt, std::exchange(first, false)); });
      put(out, pb::Block::f_loop_hints, has_loop_hints(bb));
    }
    for (edge e : bb->succs) {
      if (e->dest->index == EXIT_BLOCK) continue;
      Writer message(out, pb::Block::f_edges);
      put(message, pb::Edge::f_kind, edge_kind(e));
      put(message, pb::Edge::f_to, block_ids_[e->dest->index]);
    }
  }

  void put_stmt(Writer& block, gimple* stmt, bool first) {
    using namespace pb::Stmt;
    snapshot_.stmts.push_back(stmt);
    Writer out(block, pb::Block::f_stmts);
    pb::Op op = stmt_op(stmt);
    put(out, f_op, op);
    location_t where = tables_.folded_calls.arguments.locate(stmt);
    Pos pos = tables_.pos(where);
    put(out, f_file, pos.file);
    put(out, f_line, pos.line);
    put(out, f_column, pos.column);
    if (op == pb::kOP_PHI) return put_phi(out, as_a<gphi*>(stmt));
    if (auto text = tables_.call_texts.find(stmt, where);
        text && text->start.line <= int(pos.line) && int(pos.line) <= text->end.line) {
      put(out, f_lines_before, pos.line - text->start.line);
      if (int offset = text->start.column - pos.column) out.add_sint32(f_start_offset, offset);
      put(out, f_lines_after, text->end.line - pos.line);
      put(out, f_end_column, text->end.column + 1);
    }

    Slots results, args;
    stmt_slots(stmt, results, args);
    put_operands(out, f_args, args);
    put_operands(out, f_results, results);
    put(out, f_flags, stmt_flags(stmt, first));
    switch (op) {
      case pb::kOP_CALL: return put_call(out, as_a<gcall*>(stmt));
      case pb::kOP_SWITCH: return put_cases(out, as_a<gswitch*>(stmt));
      case pb::kOP_IF: return put_comparison(out, gimple_cond_code(stmt));
      case pb::kOP_ASM: return put(out, f_name, gimple_asm_string(as_a<gasm*>(stmt)));
      case pb::kOP_OPAQUE: return put(out, f_name, opaque_name(stmt));
      default: return;
    }
  }

  void put_operands(Writer& out, unsigned field, const Slots& slots) {
    ids_.clear();
    for (tree* slot : slots) ids_.push_back(values_.id(*slot));
    put(out, field, ids_);
  }

  void put_phi(Writer& out, gphi* phi) {
    Ids sources;
    ids_.clear();
    for (unsigned i = 0; i < gimple_phi_num_args(phi); i++)
      if (Id source = block_ids_[gimple_phi_arg_edge(phi, i)->src->index]) {
        sources.push_back(source);
        ids_.push_back(values_.id(gimple_phi_arg_def(phi, i)));
      }
    put(out, pb::Stmt::f_args, ids_);
    put(out, pb::Stmt::f_blocks, sources);
    put(out, pb::Stmt::f_results, Ids{values_.id(gimple_phi_result(phi))});
  }

  void put_call(Writer& out, gcall* call) {
    using namespace pb::Stmt;
    if (gimple_call_internal_p(call))
      return put(out, f_name, internal_fn_name(gimple_call_internal_fn(call)));
    tree direct = gimple_call_fndecl(call);
    put(out, f_callee, values_.id(direct ? direct : gimple_call_fn(call)));
    put(out, f_signature, tables_.type_id(gimple_call_fntype(call)));
    if (tree chain = gimple_call_chain(call)) put(out, f_chain, values_.id(chain));
  }

  static void put_comparison(Writer& out, tree_code code) {
    put(out, pb::Stmt::f_compare, code_op(code));
    if (code_op(code) == pb::kOP_OPAQUE) put(out, pb::Stmt::f_name, get_tree_code_name(code));
  }

  void put_cases(Writer& out, gswitch* stmt) {
    Ids targets, bounds;
    for (unsigned i = 0; i < gimple_switch_num_labels(stmt); i++) {
      targets.push_back(block_ids_[gimple_switch_label_bb(cfun, stmt, i)->index]);
      tree label = gimple_switch_label(stmt, i);
      if (i == 0) continue;
      bounds.push_back(values_.id(CASE_LOW(label)));
      bounds.push_back(CASE_HIGH(label) ? values_.id(CASE_HIGH(label)) : bounds.back());
    }
    put(out, pb::Stmt::f_blocks, targets);
    put(out, pb::Stmt::f_cases, bounds);
  }

  Tables& tables_;
  Snapshot& snapshot_;
  std::string value_bytes_;
  ValueEncoder values_;
  Ids block_ids_;  // by GCC's index
  Ids ids_;        // scratch
};

}  // namespace

unsigned function_flags() {
  using namespace pb::Function;
  return flag_if(flag_wrapv, kWRAPV) | flag_if(flag_trapv && !flag_wrapv, kTRAPV) |
         flag_if(cfun ? cfun->can_throw_non_call_exceptions : flag_non_call_exceptions,
                 kNON_CALL_EXCEPTIONS) |
         flag_if(optimize, kOPTIMIZED) | flag_if(after_ipa(), kAFTER_IPA) |
         flag_if(flag_strict_aliasing, kSTRICT_ALIASING) |
         flag_if(flag_wrapv_pointer, kWRAPV_POINTER) |
         flag_if(has_clobbered_global(), kREGISTERS_HELD) |
         flag_if(lacks_float_registers(), kNO_FLOAT_REGISTERS) |
         flag_if(optimize_size || (cfun && lookup_attribute("cold", DECL_ATTRIBUTES(cfun->decl))),
                 kFOR_SIZE) |
         flag_if(flag_sanitize, kSANITIZED) | flag_if(flag_exceptions, kEXCEPTIONS) |
         (cfun ? permissions() : kWRITES_ALLOWED) |
         flag_if(optimize && flag_optimize_sibling_calls, kTAIL_CALLS);
}

uint64_t ops_used() {
  uint64_t ops = 0;
  auto note = [&](gimple* stmt) { ops |= uint64_t{1} << stmt_op(stmt); };
  for (basic_block bb : visible_blocks()) {
    if (bb->index == ENTRY_BLOCK) continue;
    each_real_phi(bb, note);
    each_real_stmt(bb, note);
  }
  return ops;
}

std::string take_snapshot(Tables& tables, Snapshot& snapshot) {
  return FunctionEncoder(tables, snapshot).encode();
}

}  // namespace gimbal
