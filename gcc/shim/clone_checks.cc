// Which functions can be cloned: those of which a clone keeps all that GCC knows.
#include "clone.h"
#include "names.h"

namespace gimbal {
namespace {

// A clone has these too, and they hold whatever its signature.
constexpr std::string_view kInheritedAttributes =
    " abi_tag aligned always_inline artificial cf_check cold deprecated expected_throw fentry_name"
    " fentry_section flatten function_return gimbal gnu_inline hot indirect_branch leaf"
    " maybe_unused no_icf no_instrument_function no_profile_instrument_function no_reorder"
    " no_sanitize no_sanitize_coverage no_split_stack no_stack_limit no_stack_protector nodiscard"
    " noinline noplt noreturn _Noreturn nothrow optimize patchable_function_entry section"
    " stack_protect target unused zero_call_used_regs ";

// A clone does without these. They are about the original's symbol, which stays, apart from const
// and pure, which match_purity gives back.
constexpr std::string_view kDroppedAttributes =
    " const constructor destructor externally_visible pure retain symver used visibility weak ";

// A clone's type gets nonnull anew. GCC is done with the others: they only check the source.
constexpr std::string_view kTypeAttributes = " format format_arg nonnull warn_unused_result ";

constexpr std::string_view kParamAttributes = " deprecated gimbal maybe_unused nonstring unused ";

bool is_among(tree attribute, std::string_view names) {
  if (tree purpose = TREE_PURPOSE(attribute); TREE_CODE(purpose) == TREE_LIST)
    if (tree scope = TREE_PURPOSE(purpose); scope && plain_name(scope) != "gnu") return false;
  std::string word = " " + std::string(plain_name(get_attribute_name(attribute))) + " ";
  return names.find(word) != names.npos;
}

bool is_named(tree attribute, std::string_view name) {
  return plain_name(get_attribute_name(attribute)) == name;
}

// With a size it decides __builtin_dynamic_object_size. C gives one without to `int a[]`.
bool is_access_without_size(tree attribute) {
  if (!is_named(attribute, "access") || !TREE_VALUE(attribute)) return false;
  tree text = TREE_VALUE(TREE_VALUE(attribute));
  return text && TREE_CODE(text) == STRING_CST && !strchr(TREE_STRING_POINTER(text), ',');
}

bool knows_attributes(tree decl) {
  for (tree each = DECL_ATTRIBUTES(decl); each; each = TREE_CHAIN(each))
    if (!is_among(each, kInheritedAttributes) && !is_among(each, kDroppedAttributes)) return false;
  for (tree each = TYPE_ATTRIBUTES(TREE_TYPE(decl)); each; each = TREE_CHAIN(each))
    if (!is_among(each, kTypeAttributes) && !is_access_without_size(each)) return false;
  for (tree param = DECL_ARGUMENTS(decl); param; param = DECL_CHAIN(param))
    for (tree each = DECL_ATTRIBUTES(param); each; each = TREE_CHAIN(each))
      if (!is_among(each, kParamAttributes) && !is_named(each, "arg spec")) return false;
  return true;
}

// Coverage and profiles are kept for each of the source's functions, a live patch replaces one,
// and transactional memory has its own clones of them.
bool options_allow_clones() {
#if GCCPLUGIN_VERSION_MAJOR >= 14
  if (condition_coverage_flag) return false;
#endif
#if GCCPLUGIN_VERSION_MAJOR >= 15
  if (path_coverage_flag) return false;
#endif
  return !flag_test_coverage && !profile_arc_flag && !flag_branch_probabilities &&
         !flag_auto_profile && !flag_live_patching && !flag_tm;
}

// What its callers may assume of it need not hold of another signature.
bool makes_promises(tree decl) {
  return DECL_IS_MALLOC(decl) || DECL_IS_OPERATOR_NEW_P(decl) || DECL_IS_OPERATOR_DELETE_P(decl) ||
         DECL_IS_RETURNS_TWICE(decl);
}

// GCC made it, or will treat it, as a part of some construct.
bool has_special_role(cgraph_node* node) {
  tree decl = node->decl;
#if GCCPLUGIN_VERSION_MAJOR >= 12
  if (cfun->has_omp_target) return true;
#endif
#if GCCPLUGIN_VERSION_MAJOR >= 13
  if (cfun->assume_function) return true;
#endif
#if GCCPLUGIN_VERSION_MAJOR >= 15
  if (node->has_omp_variant_constructs) return true;
#else
  if (node->calls_declare_variant_alt) return true;
#endif
  return DECL_STATIC_CHAIN(decl) || DECL_FUNCTION_VERSIONED(decl) || DECL_CXX_CONSTRUCTOR_P(decl) ||
         DECL_CXX_DESTRUCTOR_P(decl) || cfun->has_simduid_loops || cfun->coroutine_component ||
         cfun->pass_startwith || node->offloadable || node->parallelized_function;
}

// The size of such a type is a variable of the original.
bool has_variably_modified_type() {
  auto is_so = [](tree node) { return variably_modified_type_p(TREE_TYPE(node), nullptr); };
  bool found = is_so(DECL_RESULT(cfun->decl));
  for (tree param = DECL_ARGUMENTS(cfun->decl); param; param = DECL_CHAIN(param))
    found |= is_so(param);
  for (tree local : cfun->local_decls) found |= is_so(local);
  unsigned version;
  tree name;
  FOR_EACH_SSA_NAME (version, name, cfun) found |= is_so(name);
  return found;
}

bool depends_on_signature() {
  bool found = cfun->stdarg;
  basic_block bb;
  FOR_EACH_BB_FN (bb, cfun) {
    each_real_stmt(bb, [&](gimple* stmt) {
      gcall* call = dyn_cast<gcall*>(stmt);
      found |= call &&
               (gimple_call_must_tail_p(call) || gimple_call_builtin_p(call, BUILT_IN_APPLY_ARGS) ||
                gimple_call_builtin_p(call, BUILT_IN_RETURN));
    });
  }
  return found;
}

}  // namespace

bool can_clone(cgraph_node* node) {
  tree decl = node->decl;
  return options_allow_clones() && tree_versionable_function_p(decl) && !DECL_EXTERNAL(decl) &&
         knows_attributes(decl) && !makes_promises(decl) && !has_special_role(node) &&
         !node->check_calls_comdat_local_p() && !has_variably_modified_type() &&
         !depends_on_signature();
}

tree inherited_attributes(tree origin) {
  tree list = nullptr;
  for (tree each = DECL_ATTRIBUTES(origin); each; each = TREE_CHAIN(each))
    if (is_among(each, kInheritedAttributes))
      list = tree_cons(TREE_PURPOSE(each), TREE_VALUE(each), list);
  return nreverse(list);
}

}  // namespace gimbal
