#include "constructors.h"

#include "clone.h"
#include "patch_stmts.h"

namespace gimbal {
namespace {

constexpr char kOwnConstructor[] = "gimbal constructor";

// GCC leaves a new function alone until the pass that has made it is over, or for one that it gets
// after IPA, until it has compiled all others.
bool is_untouched(tree decl) {
  cgraph_node* node = cgraph_node::get(decl);
  return node && !TREE_ASM_WRITTEN(decl) && cgraph_new_nodes.contains(node);
}

// Puts a call before the current function's return. Working out its memory operands and its call
// graph anew for each call would take quadratic time.
void append_call(tree callee, const std::vector<tree>& args) {
  auto at = gsi_last_bb(single_pred(EXIT_BLOCK_PTR_FOR_FN(cfun)));
  gimple* exit = gsi_stmt(at);
  cgraph_node* node = cgraph_node::get(cfun->decl);
  auto append = [&](gimple* stmt) {
    gsi_insert_before(&at, stmt, GSI_SAME_STMT);
    node->record_stmt_references(stmt);
  };
  auto_vec<tree> passed;
  tree param = TYPE_ARG_TYPES(TREE_TYPE(callee));
  for (tree arg : args) {
    tree value = fold_convert(TREE_VALUE(param), arg);
    if (useless_type_conversion_p(TREE_VALUE(param), TREE_TYPE(arg))) value = arg;
    if (needs_promotion(callee, value)) value = fold_convert(integer_type_node, value);
    if (!is_gimple_val(value)) {
      value = make_ssa_name(TREE_TYPE(value));
      append(gimple_build_assign(value, NOP_EXPR, arg));
    }
    passed.safe_push(value);
    param = TREE_CHAIN(param);
  }
  if (flags_from_decl_or_type(callee) & (ECF_CONST | ECF_PURE | ECF_NOVOPS)) return;
  gcall* call = gimple_build_call_vec(callee, passed);
  gimple_call_set_nothrow(call, true);
  silence(call);
  gimple_set_vuse(call, gimple_vuse(exit));
  gimple_set_vdef(call, make_ssa_name(gimple_vop(cfun), call));
  append(call);
  gimple_set_vuse(exit, gimple_vdef(call));
  update_stmt(exit);
  node->create_edge(cgraph_node::get_create(callee), call, gsi_bb(at)->count);
}

}  // namespace

bool is_own_constructor(tree decl) {
  return DECL_ARTIFICIAL(decl) && lookup_attribute(kOwnConstructor, DECL_ATTRIBUTES(decl));
}

void Constructors::add(bool destructor, unsigned priority, tree callee,
                       const std::vector<tree>& args) {
  tree call = make_tree_vec(args.size() + 2);
  TREE_VEC_ELT(call, 0) = size_int(2 * priority + destructor);
  TREE_VEC_ELT(call, 1) = callee;
  for (size_t i = 0; i < args.size(); i++) TREE_VEC_ELT(call, i + 2) = args[i];
  if (!is_new(call)) return;
  InFunction scope(DECL_STRUCT_FUNCTION(open_function(destructor, priority)));
  append_call(callee, args);
}

bool Constructors::is_new(tree call) {
  hashval_t hash = 0;
  for (int i = 0; i < TREE_VEC_LENGTH(call); i++)
    hash = iterative_hash_expr(TREE_VEC_ELT(call, i), hash);
  for (auto [each, end] = calls_.equal_range(hash); each != end; ++each) {
    bool same = TREE_VEC_LENGTH(each->second) == TREE_VEC_LENGTH(call);
    for (int i = 0; same && i < TREE_VEC_LENGTH(call); i++)
      same = operand_equal_p(TREE_VEC_ELT(each->second, i), TREE_VEC_ELT(call, i));
    if (same) return false;
  }
  calls_.emplace(hash, call);
  return true;
}

tree Constructors::open_function(bool destructor, unsigned priority) {
  tree& decl = functions_[{destructor, priority}];
  if (decl && is_untouched(decl)) return decl;
  decl = new_function(destructor ? "_sub_D" : "_sub_I", {void_type_node, {}}, 0).fn->decl;
  add_attribute(decl, kOwnConstructor);
  DECL_UNINLINABLE(decl) = DECL_NO_INSTRUMENT_FUNCTION_ENTRY_EXIT(decl) = true;
  if (destructor) {
    DECL_STATIC_DESTRUCTOR(decl) = true;
    decl_fini_priority_insert(decl, priority);
  } else {
    DECL_STATIC_CONSTRUCTOR(decl) = true;
    decl_init_priority_insert(decl, priority);
  }
  InFunction scope(DECL_STRUCT_FUNCTION(decl));
  update_ssa(TODO_update_ssa_only_virtuals);
  free_dominance_info(CDI_DOMINATORS);
  cgraph_node::add_new_function(decl, true);
  return decl;
}

void Constructors::mark() const {
  for (auto& [hash, call] : calls_) keep_alive(call);
  for (auto& [kind, decl] : functions_) keep_alive(decl);
}

}  // namespace gimbal
