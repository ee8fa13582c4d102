// The declarations of a new function: itself, its signature, its scopes and its SSA names.
#include "clone.h"

namespace gimbal {
namespace {

// Returns the new parameters' declarations.
std::vector<tree> declare_signature(tree decl, const Signature& signature, tree result_type,
                                    Counterparts& map) {
  std::vector<tree> types, fresh;
  tree* link = &DECL_ARGUMENTS(decl);
  for (const Signature::Param& param : signature.params) {
    tree parm = param.kept ? map.of(param.kept) : nullptr;
    if (!parm) {
      tree name = param.name.empty() ? nullptr : get_identifier(param.name.c_str());
      parm = build_decl(DECL_SOURCE_LOCATION(decl), PARM_DECL, name, TYPE_MAIN_VARIANT(param.type));
      DECL_CONTEXT(parm) = decl;
      DECL_ARTIFICIAL(parm) = DECL_IGNORED_P(parm) = TREE_USED(parm) = true;
      fresh.push_back(parm);
    }
    DECL_ARG_TYPE(parm) = TREE_TYPE(parm);  // callers do not widen a char to an int
    types.push_back(TREE_TYPE(parm));
    *link = parm;
    link = &DECL_CHAIN(parm);
  }
  *link = nullptr;
  TREE_TYPE(decl) = build_function_type_array(result_type, types.size(), types.data());
  if (signature.result) {
    tree result = build_decl(DECL_SOURCE_LOCATION(decl), RESULT_DECL, nullptr, result_type);
    DECL_CONTEXT(result) = decl;
    DECL_ARTIFICIAL(result) = DECL_IGNORED_P(result) = true;
    DECL_RESULT(decl) = result;
  }
  return fresh;
}

// Says of the kept parameters what the origin's type does: that they are not null.
void inherit_nonnull(tree origin, tree decl, const Signature& signature) {
  bitmap nonnull = get_nonnull_args(TREE_TYPE(origin));  // empty for all pointers
  if (!nonnull) return;
  std::unordered_set<tree> promised;
  int index = 0;
  for (tree param = DECL_ARGUMENTS(origin); param; param = DECL_CHAIN(param), index++)
    if (POINTER_TYPE_P(TREE_TYPE(param)) &&
        (bitmap_empty_p(nonnull) || bitmap_bit_p(nonnull, index)))
      promised.insert(param);
  BITMAP_FREE(nonnull);
  tree numbers = nullptr;
  for (size_t i = signature.params.size(); i > 0; i--)
    if (promised.count(signature.params[i - 1].kept))
      numbers = tree_cons(nullptr, build_int_cst(integer_type_node, i), numbers);
  if (numbers)
    TREE_TYPE(decl) = build_type_attribute_variant(
        TREE_TYPE(decl), build_tree_list(get_identifier("nonnull"), numbers));
}

// Makes `decl` a private function of the unit, and the current one. Returns its one block.
basic_block define_privately(tree decl, unsigned properties) {
  TREE_PUBLIC(decl) = DECL_EXTERNAL(decl) = DECL_COMDAT(decl) = DECL_WEAK(decl) = false;
  TREE_STATIC(decl) = TREE_USED(decl) = DECL_ARTIFICIAL(decl) = true;
  basic_block first = init_lowered_empty_function(decl, true, profile_count::uninitialized());
  if (properties) cfun->curr_properties = properties;
  cgraph_node* node = cgraph_node::create(decl);
  node->definition = node->analyzed = node->lowered = node->local = true;
  node->no_reorder = !flag_toplevel_reorder;
  return first;
}

// A copy of a function's declaration, less what is tied to its symbol, its signature or its body.
tree copy_declaration(tree origin, const std::string& suffix) {
  tree decl = copy_node(origin);
  DECL_NAME(decl) = clone_function_name_numbered(origin, suffix.c_str());
  SET_DECL_ASSEMBLER_NAME(decl, DECL_NAME(decl));
  SET_DECL_RTL(decl, nullptr);
  DECL_STRUCT_FUNCTION(decl) = nullptr;
  DECL_VINDEX(decl) = nullptr;
  DECL_VISIBILITY(decl) = VISIBILITY_DEFAULT;
  DECL_VISIBILITY_SPECIFIED(decl) = DECL_VIRTUAL_P(decl) = DECL_PRESERVE_P(decl) = false;
  DECL_STATIC_CONSTRUCTOR(decl) = DECL_STATIC_DESTRUCTOR(decl) = TREE_ADDRESSABLE(decl) = false;
  TREE_READONLY(decl) = DECL_PURE_P(decl) = DECL_LOOPING_CONST_OR_PURE_P(decl) = false;
  DECL_HAS_DEBUG_ARGS_P(decl) = false;
  DECL_NO_INLINE_WARNING_P(decl) = true;
  set_decl_built_in_function(decl, NOT_BUILT_IN, 0);
  DECL_ATTRIBUTES(decl) = inherited_attributes(origin);

  // A debugger sees the clone as another instance of the source's function.
  DECL_ABSTRACT_ORIGIN(decl) = DECL_ORIGIN(origin);
  DECL_POSSIBLY_INLINED(origin) = true;
  debug_hooks->outlining_inline_function(origin);
  if (DECL_ORIGIN(origin) == origin) cgraph_node::get(origin)->used_as_abstract_origin = true;
  return decl;
}

void inherit_traits(function* origin) {
  cfun->function_start_locus = LOCATION_LOCUS(origin->function_start_locus);
  cfun->function_end_locus = LOCATION_LOCUS(origin->function_end_locus);
  cfun->can_throw_non_call_exceptions = origin->can_throw_non_call_exceptions;
  cfun->can_delete_dead_exceptions = origin->can_delete_dead_exceptions;
  cfun->calls_setjmp = origin->calls_setjmp;
  cfun->calls_alloca = origin->calls_alloca;
  cfun->calls_eh_return = origin->calls_eh_return;
  cfun->has_unroll = origin->has_unroll;
  cfun->has_force_vectorize_loops = origin->has_force_vectorize_loops;
  cfun->debug_nonbind_markers = origin->debug_nonbind_markers;
  cfun->debug_marker_count = origin->debug_marker_count;
  cfun->has_local_explicit_reg_vars = origin->has_local_explicit_reg_vars;
  cfun->last_clique = origin->last_clique;
  profile_status_for_fn(cfun) = profile_status_for_fn(origin);
  cgraph_node *node = cgraph_node::get(cfun->decl), *old = cgraph_node::get(origin->decl);
  node->no_reorder |= old->no_reorder;
  if (!old->implicit_section) node->set_section(*old);
}

void copy_scopes(tree scope, tree copy, Counterparts& map) {
  map.set(scope, copy);
  BLOCK_ABSTRACT_ORIGIN(copy) = BLOCK_ORIGIN(scope);
  BLOCK_SOURCE_LOCATION(copy) = BLOCK_SOURCE_LOCATION(scope);
  TREE_USED(copy) = TREE_USED(scope);
  tree* link = &BLOCK_SUBBLOCKS(copy);
  for (tree inner = BLOCK_SUBBLOCKS(scope); inner; inner = BLOCK_CHAIN(inner)) {
    *link = make_node(BLOCK);
    BLOCK_SUPERCONTEXT(*link) = copy;
    copy_scopes(inner, *link, map);
    link = &BLOCK_CHAIN(*link);
  }
}

// This comes last: which variables the scopes list depends on -g, and must not affect the order
// in which the others are numbered.
void fill_scopes(tree scope, Counterparts& map) {
  tree copy = map.of(scope), *link = &BLOCK_VARS(copy);
  BLOCK_NONLOCALIZED_VARS(copy) = vec_safe_copy(BLOCK_NONLOCALIZED_VARS(scope));
  for (tree var = BLOCK_VARS(scope); var; var = DECL_CHAIN(var)) {
    if (tree own = map.of(var); own != var) {
      *link = own;
      link = &DECL_CHAIN(own);
    } else if (!DECL_IGNORED_P(var) && (!optimize || debug_info_level > DINFO_LEVEL_TERSE)) {
      vec_safe_push(BLOCK_NONLOCALIZED_VARS(copy), var);
    }
  }
  for (tree inner = BLOCK_SUBBLOCKS(scope); inner; inner = BLOCK_CHAIN(inner))
    fill_scopes(inner, map);
}

void copy_names(function* origin, Counterparts& map, Snapshot& clone) {
  unsigned version;
  tree name;
  FOR_EACH_SSA_NAME (version, name, origin) {
    if (virtual_operand_p(name)) continue;
    tree old_var = SSA_NAME_VAR(name), var = old_var ? map.of(old_var) : nullptr;
    tree copy = make_ssa_name(var ? var : TREE_TYPE(name), gimple_build_nop());
    if (!var) SET_SSA_NAME_VAR_OR_IDENTIFIER(copy, SSA_NAME_IDENTIFIER(name));
    SSA_NAME_OCCURS_IN_ABNORMAL_PHI(copy) = SSA_NAME_OCCURS_IN_ABNORMAL_PHI(name);
    map.set(name, copy);
    if (!SSA_NAME_IS_DEFAULT_DEF(name)) continue;
    if (TREE_CODE(old_var) == PARM_DECL && VAR_P(var))
      clone.former_params.push_back(copy);
    else
      set_ssa_default_def(cfun, var, copy);
  }
}

void copy_values(const Snapshot& origin, Counterparts& map, Snapshot& clone) {
  for (tree value : origin.values) {
    tree copy = unshare_expr(value);
    map.rewrite(copy);
    if (TREE_CODE(value) == PARM_DECL && is_gimple_reg(value) && VAR_P(copy)) {
      copy = make_ssa_name(copy, gimple_build_nop());
      clone.former_params.push_back(copy);
    }
    clone.values.push_back(copy);
  }
}

}  // namespace

std::vector<tree> Signature::lacking(tree origin) const {
  std::unordered_set<tree> kept;
  for (const Param& param : params) kept.insert(param.kept);
  std::vector<tree> others;
  for (tree param = DECL_ARGUMENTS(origin); param; param = DECL_CHAIN(param))
    if (!kept.count(param)) others.push_back(param);
  return others;
}

Snapshot clone_function(const Snapshot& origin, const std::string& suffix,
                        const Signature& signature) {
  tree old = origin.fn->decl, decl = copy_declaration(old, suffix);
  Counterparts map(old, decl);
  tree result_type = signature.result ? signature.result : TREE_TYPE(TREE_TYPE(old));
  if (!signature.result) DECL_RESULT(decl) = map.of(DECL_RESULT(old));
  std::vector<tree> fresh_params = declare_signature(decl, signature, result_type, map);
  inherit_nonnull(old, decl, signature);

  push_cfun(nullptr);
  basic_block first = define_privately(decl, origin.fn->curr_properties);
  inherit_traits(origin.fn);
  copy_scopes(DECL_INITIAL(old), DECL_INITIAL(decl), map);
  std::vector<tree> demoted;
  for (tree param : signature.lacking(old)) demoted.push_back(map.demote(param));
  if (signature.result && !VOID_TYPE_P(TREE_TYPE(DECL_RESULT(old)))) map.demote(DECL_RESULT(old));
  for (tree local : origin.fn->local_decls) add_local_decl(cfun, map.of(local));

  Snapshot clone;
  copy_names(origin.fn, map, clone);
  copy_values(origin, map, clone);
  clone.values.insert(clone.values.end(), fresh_params.begin(), fresh_params.end());
  clone_body(origin, first, map, clone);
  fill_scopes(DECL_INITIAL(old), map);
  for (tree var : demoted) DECL_CHAIN(var) = std::exchange(BLOCK_VARS(DECL_INITIAL(decl)), var);
  number_blocks(decl);
  pop_cfun();
  return clone;
}

Snapshot new_function(const std::string& name, const Signature& signature, unsigned properties) {
  tree decl = build_decl(BUILTINS_LOCATION, FUNCTION_DECL, get_identifier(name.c_str()),
                         build_function_type_array(void_type_node, 0, nullptr));
  SET_DECL_ASSEMBLER_NAME(decl, clone_function_name_numbered(name.c_str(), "gimbal"));
  TREE_NOTHROW(decl) = DECL_IGNORED_P(decl) = true;
  if (flag_generate_lto || in_lto_p) {
    DECL_FUNCTION_SPECIFIC_OPTIMIZATION(decl) = optimization_default_node;
    DECL_FUNCTION_SPECIFIC_TARGET(decl) = target_option_default_node;
  }
  Counterparts nothing(nullptr, decl);
  std::vector<tree> params = declare_signature(decl, signature, signature.result, nothing);

  push_cfun(nullptr);
  basic_block first = define_privately(decl, properties);
  gimple* stmt = gimple_build_return(nullptr);
  auto at = gsi_start_bb(first);
  gsi_insert_after(&at, stmt, GSI_NEW_STMT);
  Snapshot made;
  made.blocks = {first}, made.stmts = {stmt}, made.values = params;
  pop_cfun();
  return made;
}

}  // namespace gimbal
