#include "patch_stmts.h"

#include "model.h"
#include "names.h"
#include "patch_symbols.h"

namespace gimbal {
namespace {

class StmtBuilder {
 public:
  StmtBuilder(const Patch::Stmt& spec, Operands& operands) : spec_(spec), operands_(operands) {
    for (Id id : spec.args) args_.safe_push(operands.use(id));
    for (Id id : spec.results) results_.safe_push(operands.use(id));
    if (spec.callee) callee_ = operands.use(spec.callee);
    if (spec.chain) chain_ = operands.use(spec.chain);
  }

  gimple* copy(gimple* origin) {
    if (stmt_op(origin) != spec_.op) return nullptr;
    if (callee_ && (TREE_CODE(callee_) == FUNCTION_DECL || gimple_call_fndecl(origin)) &&
        callee_ != gimple_call_fndecl(origin))
      return redirect(as_a<gcall*>(origin));
    gimple* stmt = gimple_copy(origin);
    if (gimple_has_mem_ops(stmt)) {
      gimple_set_vdef(stmt, nullptr);
      gimple_set_vuse(stmt, nullptr);
    }
    if (gcall* call = dyn_cast<gcall*>(stmt); call && !retarget(call)) return nullptr;
    Slots results, args;
    stmt_slots(stmt, results, args);
    if (results.length() != results_.length() || args.length() != args_.length()) return nullptr;
    for (unsigned i = 0; i < results.length(); i++) *results[i] = results_[i];
    for (unsigned i = 0; i < args.length(); i++) *args[i] = args_[i];
    // Repair checks what follows one that is still a tail call.
    if (gcall* call = dyn_cast<gcall*>(stmt);
        call && !gimple_call_must_tail_p(call) && !repeats_call(call, origin))
      gimple_call_set_tail(call, false);

    if (gimple_assign_single_p(stmt))
      gimple_assign_set_rhs_code(stmt, TREE_CODE(gimple_assign_rhs1(stmt)));
    if (gcond* cond = dyn_cast<gcond*>(stmt); cond && spec_.compare != pb::kOP_OPAQUE) {
      if (!is_comparison(spec_.compare)) return nullptr;
      gimple_cond_set_code(cond, op_code(spec_.compare, nullptr));
    }
    if (gswitch* cases = dyn_cast<gswitch*>(stmt))
      if (gimple_switch_num_labels(cases) != spec_.blocks.size()) return nullptr;
    return stmt;
  }

  gimple* make() {
    switch (spec_.op) {
      case pb::kOP_CALL: return make_call();
      case pb::kOP_ASM: return make_asm();
      case pb::kOP_RETURN:
        return has(0, 0) ? gimple_build_return(nullptr) : has(0, 1) ? make_return() : nullptr;
      case pb::kOP_IF:
        if (!has(0, 2) || !is_comparison(spec_.compare)) return nullptr;
        return gimple_build_cond(op_code(spec_.compare, nullptr), args_[0], args_[1], nullptr,
                                 nullptr);
      case pb::kOP_CLOBBER:
        if (!has(1, 0)) return nullptr;
        return gimple_build_assign(results_[0], build_clobber(TREE_TYPE(results_[0])));
      case pb::kOP_COPY:
      case pb::kOP_LOAD:
      case pb::kOP_STORE: return has(1, 1) ? gimple_build_assign(results_[0], args_[0]) : nullptr;
      case pb::kOP_CONVERT: return has(1, 1) ? make_conversion() : nullptr;
      default: return make_arithmetic();
    }
  }

  const std::vector<gimple*>& prelude() const { return prelude_; }

 private:
  static bool is_comparison(unsigned op) { return op >= pb::kOP_EQ && op <= pb::kOP_GE; }

  bool has(unsigned results, unsigned args) const {
    return results_.length() == results && args_.length() == args;
  }

  // Whether the callee may still build its result in place. It might read another place meanwhile.
  static bool keeps_return_slot(gcall* call, tree result) {
    if (TREE_CODE(result) == SSA_NAME) return false;
    tree type = TREE_TYPE(result), old = gimple_call_lhs(call);
    bool cannot_be_copied = TREE_ADDRESSABLE(type) || !poly_int_tree_p(TYPE_SIZE_UNIT(type));
    return cannot_be_copied || (old && operand_equal_p(old, result));
  }

  bool retarget(gcall* call) {
    if (results_.length() > 1 || gimple_call_internal_p(call) != !callee_) return false;
    if (results_.is_empty() || !keeps_return_slot(call, results_[0]))
      gimple_call_set_return_slot_opt(call, false);
    gimple_set_op(call, 0, results_.is_empty() ? nullptr : results_[0]);
    gimple_call_set_chain(call, chain_);
    if (callee_ && TREE_CODE(callee_) == FUNCTION_DECL)
      gimple_call_set_fndecl(call, callee_);
    else if (callee_)
      gimple_call_set_fn(call, callee_);
    return true;
  }

  gcall* build_call() {
    gcall* call = gimple_build_call_vec(callee_, args_);
    // On a function type, const and volatile stand for the attributes const and noreturn.
    int qualifiers = flag_if(operands_.never_returns(spec_.callee), TYPE_QUAL_VOLATILE);
    if (qualifiers || TREE_CODE(callee_) != FUNCTION_DECL)
      gimple_call_set_fntype(call, build_qualified_type(gimple_call_fntype(call), qualifiers));
    return call;
  }

  // A call to one function in the place of one to another.
  gimple* redirect(gcall* origin) {
    if (results_.length() > 1) return nullptr;
    gcall* call = build_call();
    gimple_call_copy_flags(call, origin);
    gimple_call_set_from_new_or_delete(call, false);
    if (flag_exceptions && !stmt_could_throw_p(cfun, origin)) gimple_call_set_nothrow(call, true);
    gimple_set_no_warning(call, gimple_no_warning_p(origin));
    gimple_call_set_tail(call, false);
    tree result = results_.is_empty() ? nullptr : results_[0], old = gimple_call_lhs(origin);
    gimple_set_op(call, 0, result);
    if (!result || !old || !operand_equal_p(result, old))
      gimple_call_set_return_slot_opt(call, false);
    return call;
  }

  gimple* make_call() {
    if (!callee_ || results_.length() > 1) return nullptr;
    bool direct = TREE_CODE(callee_) == FUNCTION_DECL;
    if (direct &&
        (DECL_STATIC_CHAIN(callee_) || (flags_from_decl_or_type(callee_) & ECF_RETURNS_TWICE)))
      return operands_.refuse("a new statement cannot call " + scoped_name(callee_));
    for (tree& arg : args_)
      if (needs_promotion(callee_, arg)) arg = converted(arg, integer_type_node);
    gcall* call = build_call();
    if (!results_.is_empty()) gimple_set_op(call, 0, results_[0]);
    gimple_call_set_nothrow(call, !spec_.throws);
    return call;
  }

  static tree asm_text(const std::string& text) {
    return build_string(text.size() + 1, text.c_str());
  }

  gimple* make_asm() {
    if (spec_.constraints.size() != results_.length() + args_.length()) return nullptr;
    vec<tree, va_gc>*outputs = nullptr, *inputs = nullptr, *clobbers = nullptr;
    auto constraint = spec_.constraints.begin();
    auto operand = [&](tree value) {
      return build_tree_list(build_tree_list(nullptr, asm_text(*constraint++)), value);
    };
    for (tree result : results_) vec_safe_push(outputs, operand(result));
    for (tree arg : args_) vec_safe_push(inputs, operand(arg));
    for (const std::string& name : spec_.clobbers) {
      int number = decode_reg_name(name.c_str());
      if (name != "memory" && name != "cc" &&
          (number < 0 || number == STACK_POINTER_REGNUM || number == HARD_FRAME_POINTER_REGNUM ||
           number == FRAME_POINTER_REGNUM || number == ARG_POINTER_REGNUM))
        return operands_.refuse("an asm cannot clobber " + name + " on this target");
      vec_safe_push(clobbers, build_tree_list(nullptr, asm_text(name)));
    }
    gasm* stmt = gimple_build_asm_vec(spec_.name.c_str(), inputs, outputs, clobbers, nullptr);
    gimple_asm_set_volatile(stmt, true);
    return stmt;
  }

  // Where the result is in memory, GCC counts on each return to name it and no other variable.
  gimple* make_return() {
    tree result = DECL_RESULT(cfun->decl);
    if (args_[0] == result || is_gimple_reg(result) || !aggregate_value_p(result, cfun->decl))
      return gimple_build_return(args_[0]);
    prelude_.push_back(gimple_build_assign(result, args_[0]));
    return gimple_build_return(result);
  }

  tree converted(tree value, tree type) {
    prelude_.push_back(gimple_build_assign(make_ssa_name(type), NOP_EXPR, value));
    return gimple_assign_lhs(prelude_.back());
  }

  gimple* make_conversion() {
    tree result = results_[0], arg = args_[0], to = TREE_TYPE(result), from = TREE_TYPE(arg);
    if (TREE_CODE(to) == BOOLEAN_TYPE && TREE_CODE(from) != BOOLEAN_TYPE)
      return gimple_build_assign(result, NE_EXPR, arg, build_zero_cst(from));
    if (FLOAT_TYPE_P(to) != FLOAT_TYPE_P(from))
      return gimple_build_assign(result, FLOAT_TYPE_P(to) ? FLOAT_EXPR : FIX_TRUNC_EXPR, arg);
    if (POINTER_TYPE_P(from) && !POINTER_TYPE_P(to) && TYPE_PRECISION(to) > TYPE_PRECISION(from))
      arg = converted(arg, pointer_sized_int_node);
    return gimple_build_assign(result, NOP_EXPR, arg);
  }

  gimple* make_arithmetic() {
    if (args_.is_empty()) return nullptr;
    tree_code code = op_code(spec_.op, TREE_TYPE(args_[0]));
    if (code == ERROR_MARK || !has(1, get_gimple_rhs_num_ops(code))) return nullptr;
    auto arg = [&](unsigned i) { return i < args_.length() ? args_[i] : nullptr; };
    return gimple_build_assign(results_[0], code, arg(0), arg(1), arg(2));
  }

  const Patch::Stmt& spec_;
  Operands& operands_;
  auto_vec<tree, 8> results_, args_;
  tree callee_ = nullptr, chain_ = nullptr;
  std::vector<gimple*> prelude_;
};

bool is_string(tree pointer) {
  return TREE_CODE(pointer) == ADDR_EXPR && TREE_CODE(TREE_OPERAND(pointer, 0)) == STRING_CST;
}

// The user could do nothing about a warning, such as that a hook is given a freed pointer.
void prevent_warnings(gimple* call) {
  silence(call);
  if (!is_observer(gimple_call_fndecl(call))) return;
  // -Warray-bounds, which finds an address such as &a[-1] among the arguments, passes over a
  // statement only if that has no location.
  for (unsigned i = 0; i < gimple_call_num_args(call); i++)
    if (tree arg = gimple_call_arg(call, i); POINTER_TYPE_P(TREE_TYPE(arg)) && !is_string(arg))
      gimple_set_location(call, UNKNOWN_LOCATION);
}

location_t near_location(const Patch::Stmt& spec, const Snapshot& snapshot) {
  Id near = spec.source() ? spec.source() : spec.near;
  return near ? gimple_location(snapshot.stmts[near - 1]) : UNKNOWN_LOCATION;
}

}  // namespace

bool repeats_call(gimple* call, gimple* origin) {
  if (!is_gimple_call(call) || !is_gimple_call(origin) ||
      gimple_num_ops(call) != gimple_num_ops(origin))
    return false;
  // The first operand is the result.
  for (unsigned i = 0; i < gimple_num_ops(call); i++) {
    tree now = gimple_op(call, i), old = gimple_op(origin, i);
    if (now == old) continue;
    if (!now || !old) return false;
    bool renamed = i == 0 && TREE_CODE(now) == SSA_NAME && TREE_CODE(old) == SSA_NAME;
    if (!renamed && !operand_equal_p(now, old)) return false;
  }
  return true;
}

bool may_pass_on_address(gimple* stmt) {
  if (is_gimple_assign(stmt) && TREE_CODE(gimple_assign_rhs1(stmt)) == ADDR_EXPR)
    if (tree base = get_base_address(TREE_OPERAND(gimple_assign_rhs1(stmt), 0)))
      if (auto_var_in_fn_p(base, cfun->decl)) return true;
  if (gasm* text = dyn_cast<gasm*>(stmt))
    for (unsigned i = 0; i < gimple_asm_ninputs(text); i++)
      if (!is_gimple_ip_invariant(TREE_VALUE(gimple_asm_input_op(text, i)))) return true;
  if (!is_gimple_call(stmt)) return gimple_vdef(stmt);
  if (is_observer(gimple_call_fndecl(stmt))) return false;
  for (unsigned i = 0; i < gimple_call_num_args(stmt); i++)
    if (!is_gimple_ip_invariant(gimple_call_arg(stmt, i))) return true;
  return gimple_call_chain(stmt) || gimple_store_p(stmt);
}

bool needs_promotion(tree callee, tree arg) {
  bool direct = TREE_CODE(callee) == FUNCTION_DECL;
  tree type = direct ? TREE_TYPE(callee) : TREE_TYPE(TREE_TYPE(callee));
  return INTEGRAL_TYPE_P(TREE_TYPE(arg)) &&
         TYPE_PRECISION(TREE_TYPE(arg)) < TYPE_PRECISION(integer_type_node) &&
         !(direct && fndecl_built_in_p(callee)) && targetm.calls.promote_prototypes(type);
}

bool is_phi(const Patch::Stmt& spec, const Snapshot& snapshot) {
  return spec.source() ? is_a<gphi*>(snapshot.stmts[spec.source() - 1]) : spec.op == pb::kOP_PHI;
}

Prepared prepare_stmt(const Patch::Stmt& spec, const Snapshot& snapshot, Operands& operands) {
  gimple* source = spec.source() ? snapshot.stmts[spec.source() - 1] : nullptr;
  Prepared prepared = {&spec, source, {}, 0};
  if (spec.sharing()) prepared.landing_pad = lookup_stmt_eh_lp(snapshot.stmts[spec.sharing() - 1]);
  if (spec.keep) return prepared;

  StmtBuilder builder(spec, operands);
  prepared.stmt = nullptr;
  if (!operands.refusal().empty()) return prepared;
  prepared.stmt = source ? builder.copy(source) : builder.make();
  prepared.prelude = builder.prelude();
  if (!prepared.stmt) operands.refuse("it has a statement that cannot be made");
  for (gimple* step : prepared.prelude) gimple_set_location(step, near_location(spec, snapshot));
  if (prepared.stmt) gimple_set_location(prepared.stmt, near_location(spec, snapshot));
  if (prepared.stmt && !source && is_gimple_call(prepared.stmt)) prevent_warnings(prepared.stmt);
  return prepared;
}

PreparedPhi prepare_phi(const Patch::Stmt& spec, const Snapshot& snapshot, const Ids& block_ids,
                        Operands& operands) {
  PreparedPhi phi = {nullptr, near_location(spec, snapshot), {}};
  if (spec.source()) {
    gphi* old = as_a<gphi*>(snapshot.stmts[spec.source() - 1]);
    phi.result = gimple_phi_result(old);
    for (unsigned i = 0; i < gimple_phi_num_args(old); i++)
      phi.args.push_back({block_ids[gimple_phi_arg_edge(old, i)->src->index],
                          gimple_phi_arg_def(old, i), gimple_phi_arg_location(old, i)});
  }
  if (spec.keep) return phi;
  if (spec.results.size() != 1 || spec.args.size() != spec.blocks.size()) {
    operands.refuse("it has a malformed phi");
    return phi;
  }
  // An argument keeps the location of the one that came from its block, or else had its value.
  std::unordered_map<Id, location_t> by_source;
  std::unordered_map<tree, location_t> by_value;
  for (auto& arg : std::exchange(phi.args, {}))
    by_source[arg.source] = by_value[arg.value] = arg.where;
  for (size_t i = 0; i < spec.args.size(); i++) {
    tree value = operands.use(spec.args[i]);
    auto same = by_source.find(spec.blocks[i]);
    phi.args.push_back(
        {spec.blocks[i], value, same != by_source.end() ? same->second : by_value[value]});
  }
  phi.result = operands.use(spec.results[0]);
  return phi;
}

void note_address(tree operand) {
  if (TREE_CODE(operand) != ADDR_EXPR) return;
  tree base = get_base_address(TREE_OPERAND(operand, 0));
  if (!base || !DECL_P(base) || TREE_CODE(base) == LABEL_DECL) return;
  TREE_ADDRESSABLE(base) = true;
  // After IPA, callers have been compiled for the convention that a local function gets.
  if (TREE_CODE(base) == FUNCTION_DECL && !after_ipa())
    cgraph_node::get_create(base)->local = false;
}

}  // namespace gimbal
