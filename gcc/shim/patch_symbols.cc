#include "patch_symbols.h"

#include "machine.h"

namespace gimbal {
namespace {

// The symbol of that name, and of several its definition.
symtab_node* find_symbol(const std::string& name) {
  symtab_node* first = first_named(name);
  for (symtab_node* node = first; node; node = node->next_sharing_asm_name) {
    cgraph_node* function = dyn_cast<cgraph_node*>(node);
    if (node->definition && !(function && function->inlined_to)) return node;
  }
  return first;
}

void name_symbol(tree decl, unsigned flags) {
  SET_DECL_ASSEMBLER_NAME(decl, DECL_NAME(decl));
  DECL_ARTIFICIAL(decl) = DECL_IGNORED_P(decl) = TREE_USED(decl) = true;
  DECL_WEAK(decl) = TREE_PUBLIC(decl) && (flags & pb::Global::kWEAK);
}

// Tells GCC that a call leaves the program's memory alone, so that it still sees through that.
// The call has side effects all the same. attr-fnspec.h explains the letters.
void declare_observer(tree decl) {
  std::string spec = ".c";
  tree type = TREE_TYPE(decl);
  for (tree param = TYPE_ARG_TYPES(type); param && param != void_list_node;
       param = TREE_CHAIN(param))
    spec += POINTER_TYPE_P(TREE_VALUE(param)) ? "X " : ". ";
  tree text = build_tree_list(nullptr, build_string(spec.size(), spec.c_str()));
  TREE_TYPE(decl) = with_attribute(type, "fn spec", text);
  DECL_ATTRIBUTES(decl) = tree_cons(get_identifier("leaf"), nullptr, DECL_ATTRIBUTES(decl));
}

}  // namespace

bool is_observer(tree decl) {
  return DECL_ARTIFICIAL(decl) && lookup_attribute("fn spec", TYPE_ATTRIBUTES(TREE_TYPE(decl)));
}

bool accepts_new_uses(tree decl) {
  symtab_node* node = symtab_node::get(decl);
  if (DECL_EXTERNAL(decl) && TREE_PUBLIC(decl) && !DECL_COMDAT(decl) && !(node && node->definition))
    return true;
  if (!node) return false;
  if (!after_ipa()) return true;
  // IPA has drawn conclusions from the uses that it saw, and dropped what had none.
  if (VAR_P(decl)) return TREE_ADDRESSABLE(decl) || node->externally_visible;
  cgraph_node* function = as_a<cgraph_node*>(node);
  return !function->inlined_to && !function->local &&
         (TREE_ASM_WRITTEN(decl) || function->process || decl == current_function_decl ||
          function->in_other_partition);
}

tree Symbols::declare(const std::string& name, tree type, unsigned flags, std::string& refusal) {
  bool is_function = TREE_CODE(type) == FUNCTION_TYPE;
  symtab_node* known = find_symbol(name);
  auto made = made_.find(name);
  tree other = made != made_.end() ? made->second : known ? known->decl : nullptr;
  if (other && is_function != (TREE_CODE(other) == FUNCTION_DECL)) {
    refusal = name + " is already a " + (is_function ? "variable" : "function");
    return nullptr;
  }
  if (is_function && standard_.count(name) && !(known && known->definition))
    type = with_standard_convention(type);
  tree decl = is_function ? function(name, known, type, flags) : variable(name, known, type, flags);
  bool thread_local_differs =
      !is_function && DECL_THREAD_LOCAL_P(decl) != bool(flags & pb::Global::kTHREAD_LOCAL);
  if (!useless_type_conversion_p(TREE_TYPE(decl), type) || thread_local_differs)
    refusal = name + " already has another type";
  else if (!is_function && TREE_READONLY(decl) && !(flags & pb::Global::kREAD_ONLY))
    refusal = name + " is read-only";
  else if (!is_function && made == made_.end() && !accepts_new_uses(decl))
    refusal = "it is too late to use " + name;
  return refusal.empty() ? decl : nullptr;
}

tree Symbols::function(const std::string& name, symtab_node* known, tree type, unsigned flags) {
  if (name == "__builtin_ctzll") return builtin_decl_explicit(BUILT_IN_CTZLL);
  bool no_return = flags & pb::Global::kNO_RETURN;
  if (known && known->definition && accepts_new_uses(known->decl) &&
      !DECL_STATIC_CHAIN(known->decl)) {
    int effects = flags_from_decl_or_type(known->decl) & (ECF_NORETURN | ECF_RETURNS_TWICE);
    if (effects == (no_return ? ECF_NORETURN : 0)) return known->decl;
  }
  // A declaration in the source is passed over: its attributes may promise anything.
  tree& decl = made_[name];
  if (!decl) {
    decl = build_fn_decl(name.c_str(), type);
    DECL_SOURCE_LOCATION(decl) = BUILTINS_LOCATION;
    TREE_THIS_VOLATILE(decl) = no_return;
    if (flags & pb::Global::kOBSERVER) declare_observer(decl);
    // New calls write nothing that the program sees, so a transaction has nothing of theirs to
    // undo.
    if (flag_tm) TREE_TYPE(decl) = with_attribute(TREE_TYPE(decl), "transaction_pure");
    name_symbol(decl, flags);
  }
  return decl;
}

tree Symbols::variable(const std::string& name, symtab_node* known, tree type, unsigned flags) {
  using namespace pb::Global;
  auto made = made_.find(name);
  tree decl = made != made_.end() ? made->second : known ? known->decl : nullptr;
  if (!decl) {
    decl = made_[name] =
        build_decl(BUILTINS_LOCATION, VAR_DECL, get_identifier(name.c_str()), type);
    DECL_EXTERNAL(decl) = TREE_ADDRESSABLE(decl) = true;
    TREE_PUBLIC(decl) = (flags & kPUBLIC) || !(flags & kDEFINED);
    TREE_THIS_VOLATILE(decl) = TREE_SIDE_EFFECTS(decl) = TYPE_VOLATILE(type);
    name_symbol(decl, flags);
  } else if (!useless_type_conversion_p(TREE_TYPE(decl), type)) {
    return decl;
  }
  bool fresh = !known && made == made_.end();
  bool define = (flags & kDEFINED) && DECL_EXTERNAL(decl) && !(known && known->in_other_partition);
  if (define) {
    DECL_EXTERNAL(decl) = false;
    TREE_STATIC(decl) = true;
    DECL_WEAK(decl) = TREE_PUBLIC(decl) && (flags & kWEAK);
    DECL_PRESERVE_P(decl) = true;  // a later patch may use it, so IPA must assume nothing
  }
  if (fresh && (flags & kTHREAD_LOCAL)) set_decl_tls_model(decl, decl_default_tls_model(decl));
  if (define)
    varpool_node::add(decl);
  else
    varpool_node::get_create(decl);
  return decl;
}

void Symbols::mark() const {
  for (auto& [name, decl] : made_) keep_alive(decl);
}

}  // namespace gimbal
