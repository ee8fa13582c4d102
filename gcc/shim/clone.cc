// The declarations of a new function: itself, its signature, its scopes and its SSA names.
#include "clone.h"

#include "names.h"

namespace gimbal {
namespace {

bool is_variably_modified(tree node) { return variably_modified_type_p(TREE_TYPE(node), nullptr); }

bool has_unusual_attribute(tree attributes) {
  for (; attributes; attributes = TREE_CHAIN(attributes))
    for (std::string_view prefix : {"omp ", "oacc ", "simd", "target_clones", "naked", "interrupt"})
      if (plain_name(get_attribute_name(attributes)).substr(0, prefix.size()) == prefix)
        return true;
  return false;
}

// A clone's type has no attributes. It can do without a calling convention, since its callers go
// by the new type, and without promises about arguments and results, but not without the likes of
// force_align_arg_pointer.
bool needs_type_attribute(tree type) {
  constexpr std::string_view kPromises[] = {
      "access",   "alloc_",          "assume_aligned",    "fd_arg",
      "fn spec",  "format",          "nonnull",           "null_terminated_string_arg",
      "sentinel", "returns_nonnull", "warn_unused_result"};
  for (tree attribute = TYPE_ATTRIBUTES(type); attribute; attribute = TREE_CHAIN(attribute)) {
    tree name = get_attribute_name(attribute);
    const attribute_spec* spec = lookup_attribute_spec(name);
    if (!(spec && spec->affects_type_identity) &&
        std::none_of(std::begin(kPromises), std::end(kPromises), [&](std::string_view prefix) {
          return plain_name(name).substr(0, prefix.size()) == prefix;
        }))
      return true;
  }
  return false;
}

bool depends_on_signature(gimple* stmt) {
  gcall* call = dyn_cast<gcall*>(stmt);
  return call &&
         (gimple_call_must_tail_p(call) || gimple_call_builtin_p(call, BUILT_IN_APPLY_ARGS) ||
          gimple_call_builtin_p(call, BUILT_IN_RETURN));
}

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

// Makes `decl` a private function of the unit, and the current one. Returns its one block.
basic_block define_privately(tree decl, unsigned properties) {
  TREE_PUBLIC(decl) = DECL_EXTERNAL(decl) = DECL_COMDAT(decl) = DECL_WEAK(decl) = false;
  TREE_STATIC(decl) = TREE_USED(decl) = DECL_ARTIFICIAL(decl) = true;
  basic_block first = init_lowered_empty_function(decl, true, profile_count::uninitialized());
  cfun->curr_properties = properties;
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
  DECL_IS_MALLOC(decl) = DECL_HAS_DEBUG_ARGS_P(decl) = DECL_IS_REPLACEABLE_OPERATOR(decl) = false;
  DECL_SET_IS_OPERATOR_NEW(decl, false);
  DECL_SET_IS_OPERATOR_DELETE(decl, false);
  set_decl_built_in_function(decl, NOT_BUILT_IN, 0);
  DECL_ATTRIBUTES(decl) = copy_list(DECL_ATTRIBUTES(origin));
  for (const char* name :
       {"const", "pure", "malloc", "*dealloc", "used", "retain", "weak", "symver",
        "externally_visible", "constructor", "destructor", "visibility"})
    DECL_ATTRIBUTES(decl) = remove_attribute(name, DECL_ATTRIBUTES(decl));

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
  cfun->last_clique = origin->last_clique;
  profile_status_for_fn(cfun) = profile_status_for_fn(origin);
  cgraph_node *node = cgraph_node::get(cfun->decl), *old = cgraph_node::get(origin->decl);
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

bool can_clone(cgraph_node* node) {
  tree decl = node->decl;
  if (!tree_versionable_function_p(decl) || DECL_EXTERNAL(decl) || DECL_STATIC_CHAIN(decl) ||
      DECL_FUNCTION_VERSIONED(decl) || DECL_CXX_CONSTRUCTOR_P(decl) ||
      DECL_CXX_DESTRUCTOR_P(decl) || DECL_IS_RETURNS_TWICE(decl) || cfun->stdarg ||
      cfun->has_simduid_loops || cfun->coroutine_component || node->offloadable ||
      node->check_calls_comdat_local_p() || has_unusual_attribute(DECL_ATTRIBUTES(decl)) ||
      needs_type_attribute(TREE_TYPE(decl)))
    return false;
  // The size of such a type is a variable of the original.
  bool fits = !is_variably_modified(DECL_RESULT(decl));
  for (tree param = DECL_ARGUMENTS(decl); param; param = DECL_CHAIN(param))
    fits &= !is_variably_modified(param);
  for (tree local : cfun->local_decls) fits &= !is_variably_modified(local);
  unsigned version;
  tree name;
  FOR_EACH_SSA_NAME (version, name, cfun) fits &= !is_variably_modified(name);
  basic_block bb;
  FOR_EACH_BB_FN (bb, cfun)
    each_real_stmt(bb, [&](gimple* stmt) { fits &= !depends_on_signature(stmt); });
  return fits;
}

Snapshot clone_function(const Snapshot& origin, const std::string& suffix,
                        const Signature& signature) {
  tree old = origin.fn->decl, decl = copy_declaration(old, suffix);
  Counterparts map(old, decl);
  tree result_type = signature.result ? signature.result : TREE_TYPE(TREE_TYPE(old));
  if (!signature.result) DECL_RESULT(decl) = map.of(DECL_RESULT(old));
  std::vector<tree> fresh_params = declare_signature(decl, signature, result_type, map);

  push_cfun(nullptr);
  basic_block first = define_privately(decl, origin.fn->curr_properties);
  inherit_traits(origin.fn);
  // gcov leaves out artificial functions, and would show the source's lines as never run.
  if (flag_test_coverage) DECL_ARTIFICIAL(decl) = DECL_ARTIFICIAL(old);
  copy_scopes(DECL_INITIAL(old), DECL_INITIAL(decl), map);
  std::vector<tree> demoted;
  for (tree param = DECL_ARGUMENTS(old); param; param = DECL_CHAIN(param))
    if (std::none_of(signature.params.begin(), signature.params.end(),
                     [&](auto& each) { return each.kept == param; }))
      demoted.push_back(map.demote(param));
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
  if (flag_generate_lto) {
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
