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

tree unused_name(const std::string& start) {
  tree name;
  do name = clone_function_name_numbered(start.c_str(), "gimbal");
  while (symtab_node::get_for_asmname(name));
  return name;
}

void set_binding(tree decl, unsigned flags) {
  using namespace pb::Global;
  DECL_WEAK(decl) = TREE_PUBLIC(decl) && (flags & kWEAK);
  if (!(flags & (kHIDDEN | kPROTECTED))) return;
  DECL_VISIBILITY(decl) = flags & kHIDDEN ? VISIBILITY_HIDDEN : VISIBILITY_PROTECTED;
  DECL_VISIBILITY_SPECIFIED(decl) = true;
}

void name_symbol(tree decl, unsigned flags) {
  SET_DECL_ASSEMBLER_NAME(decl, DECL_NAME(decl));
  DECL_ARTIFICIAL(decl) = DECL_IGNORED_P(decl) = TREE_USED(decl) = true;
  set_binding(decl, flags);
}

void prepare_definition(tree decl, const Patch::Global& spec) {
  using namespace pb::Global;
  DECL_EXTERNAL(decl) = false;
  TREE_STATIC(decl) = true;
  set_binding(decl, spec.flags);
  // A later patch may use one that has a name, so IPA must assume nothing of that. One that is tied
  // must be able to go with its function.
  DECL_PRESERVE_P(decl) =
      !(spec.flags & kPRIVATE) || ((spec.flags & kUSED) && (after_ipa() || !(spec.flags & kTIED)));
  if (spec.align) SET_DECL_ALIGN(decl, spec.align * BITS_PER_UNIT);
  // GCC would otherwise align a large one further, and leave gaps in a table.
  DECL_USER_ALIGN(decl) |= spec.align || !spec.section.empty();
  if (!spec.section.empty()) set_decl_section_name(decl, spec.section.c_str());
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
  add_attribute(decl, "leaf");
}

}  // namespace

bool is_observer(tree decl) {
  return decl && DECL_ARTIFICIAL(decl) &&
         lookup_attribute("fn spec", TYPE_ATTRIBUTES(TREE_TYPE(decl)));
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

tree Symbols::declare(const Patch::Global& spec, tree type, std::string& refusal) {
  using namespace pb::Global;
  const std::string& name = spec.name;
  if (spec.flags & kPRIVATE) return variable(spec, nullptr, type);
  if ((spec.flags & kBUILTIN) || name == "__builtin_ctzll") {
    if (!builtin(name)) refusal = "this compiler has no builtin " + name;
    return builtin(name);
  }
  bool is_function = FUNC_OR_METHOD_TYPE_P(type);
  // The bounds of a section have no type, whichever the source has given them.
  bool is_bound = name.rfind("__start_", 0) == 0 || name.rfind("__stop_", 0) == 0;
  symtab_node* known = find_symbol(name);
  if (is_bound && known && !known->definition && !(spec.flags & kDEFINED)) known = nullptr;
  auto made = made_.find(name);
  bool was_made = made != made_.end();
  tree other = was_made ? made->second : known ? known->decl : nullptr;
  if (other && is_function != (TREE_CODE(other) == FUNCTION_DECL)) {
    refusal = name + " is already a " + (is_function ? "variable" : "function");
    return nullptr;
  }
  // On a function type, qualifiers stand for the attributes const and noreturn.
  if (is_function) type = build_qualified_type(type, TYPE_UNQUALIFIED);
  if (is_function && standard_.count(name) && !(known && known->definition))
    type = with_standard_convention(type);
  tree decl = is_function ? function(spec, known, type) : variable(spec, other, type);
  bool thread_local_differs =
      !is_function && DECL_THREAD_LOCAL_P(decl) != bool(spec.flags & kTHREAD_LOCAL);
  if (!useless_type_conversion_p(TREE_TYPE(decl), type) || thread_local_differs ||
      (was_made && !useless_type_conversion_p(TREE_TYPE(other), type)))
    refusal = name + " already has another type";
  else if (!is_function && TREE_READONLY(decl) && !(spec.flags & kREAD_ONLY))
    refusal = name + " is read-only";
  else if (!is_function && !was_made && !awaits_definition(decl) && !accepts_new_uses(decl))
    refusal = "it is too late to use " + name;
  return refusal.empty() ? decl : nullptr;
}

tree Symbols::builtin(const std::string& name) {
  tree &decl = functions_[{name, pb::Global::kBUILTIN}], wanted = get_identifier(name.c_str());
  for (int code = BUILT_IN_NONE + 1; !decl && code < END_BUILTINS; code++)
    if (tree each = builtin_decl_explicit(built_in_function(code));
        each && DECL_NAME(each) == wanted)
      decl = each;
  return decl;
}

tree Symbols::function(const Patch::Global& spec, symtab_node* known, tree type) {
  using namespace pb::Global;
  unsigned flags = spec.flags;
  if (known && known->definition && accepts_new_uses(known->decl) &&
      !DECL_STATIC_CHAIN(known->decl)) {
    int effects = flags_from_decl_or_type(known->decl) & (ECF_NORETURN | ECF_RETURNS_TWICE);
    // GCC would cut off what follows a call to one that it knows not to return.
    if (effects == 0 || (effects == ECF_NORETURN && (flags & kNO_RETURN))) return known->decl;
  }
  // A declaration in the source is passed over: its attributes may promise anything.
  tree& decl = functions_[{spec.name, flags & ~kOBSERVER}];
  if (decl) return decl;
  decl = build_fn_decl(spec.name.c_str(), type);
  made_.emplace(spec.name, decl);
  TREE_NOTHROW(decl) = !(flags & kTHROWS);
  TREE_THIS_VOLATILE(decl) = bool(flags & kNO_RETURN);
  if (flags & kNO_RETURN) add_attribute(decl, "noreturn");
  if (flags & kOBSERVER) declare_observer(decl);
  // This place is what new_calls.cc knows a hook by. One that writes memory is a call like any.
  DECL_SOURCE_LOCATION(decl) = flags & kWRITES_MEMORY ? UNKNOWN_LOCATION : BUILTINS_LOCATION;
  // A transaction has nothing to undo of a call that writes nothing that the program sees.
  if (flag_tm && !(flags & kWRITES_MEMORY))
    TREE_TYPE(decl) = with_attribute(TREE_TYPE(decl), "transaction_pure");
  name_symbol(decl, flags);
  return decl;
}

tree Symbols::variable(const Patch::Global& spec, tree known, tree type) {
  using namespace pb::Global;
  unsigned flags = spec.flags;
  tree decl = known;
  if (!decl) {
    tree name = flags & kPRIVATE ? unused_name(spec.name) : get_identifier(spec.name.c_str());
    decl = build_decl(BUILTINS_LOCATION, VAR_DECL, name, type);
    if (!(flags & kPRIVATE)) made_[spec.name] = decl;
    DECL_EXTERNAL(decl) = TREE_ADDRESSABLE(decl) = true;
    TREE_PUBLIC(decl) = bool(flags & kPUBLIC);
    TREE_READONLY(decl) = bool(flags & kREAD_ONLY);
    TREE_THIS_VOLATILE(decl) = TREE_SIDE_EFFECTS(decl) = TYPE_VOLATILE(type);
    name_symbol(decl, flags);
  } else if (!useless_type_conversion_p(TREE_TYPE(decl), type)) {
    return decl;
  }
  varpool_node* node = varpool_node::get_create(decl);
  if ((flags & kDEFINED) && DECL_EXTERNAL(decl) && !node->in_other_partition && !node->definition) {
    prepare_definition(decl, spec);
    undefined_.insert(decl);
  }
  if (!known && (flags & kTHREAD_LOCAL)) set_decl_tls_model(decl, decl_default_tls_model(decl));
  return decl;
}

void Symbols::define(tree decl) {
  undefined_.erase(decl);
  varpool_node::add(decl);
  if (varpool_node* node = varpool_node::get(decl); !node->analyzed) node->analyze();
}

void Symbols::mark() const {
  for (auto& [name, decl] : made_) keep_alive(decl);
  for (auto& [key, decl] : functions_) keep_alive(decl);
  for (auto& [fields, record] : structs_) {
    for (tree part : fields) keep_alive(part);
    keep_alive(record);
  }
  constructors.mark();
  labels.mark();
}

}  // namespace gimbal
