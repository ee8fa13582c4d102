#include "ties.h"

#include "names.h"

namespace gimbal {
namespace {

// No source can spell an attribute with a space.
constexpr char kTied[] = "gimbal tied", kUsed[] = "gimbal used";

// An asm label may hold anything, and the assembler takes only a plain one in a section's
// directive.
bool has_plain_symbol(tree decl) {
  DECL_ASSEMBLER_NAME(decl);
  std::string_view name = symbol_name(decl);
  return std::all_of(name.begin(), name.end(),
                     [](unsigned char c) { return ISIDNUM(c) || c == '.' || c == '$' || c > 127; });
}

// GCC puts data into a group only if it is a COMDAT itself, and cannot link a section to a symbol.
// So the section's name brings the whole directive along, and ends in a comment that takes GCC's.
// Without an owner it is linked to itself, since a section cannot have both linked and other parts.
void bind(tree variable, cgraph_node* owner) {
  varpool_node* node = varpool_node::get(variable);
  tree value = node->get_constructor();
  int relocations = value && value != error_mark_node ? compute_reloc_for_constant(value) : 0;
  resolve_unique_section(variable, relocations, true);
  std::string name = node->get_section(), links;
  unsigned flags = targetm.section_type_flags(variable, name.c_str(), relocations);
  name += ",\"a";
  if (flags & SECTION_WRITE) name += "w";
  if (flags & SECTION_TLS) name += "T";
#if HAVE_GAS_SECTION_LINK_ORDER
  name += "o";
  tree linked = owner && has_plain_symbol(owner->decl) ? owner->decl : variable;
  links += "," + std::string(symbol_name(linked));
  // The linker sees no reference from the code, and would drop it while that stays.
  if (HAVE_GAS_SHF_GNU_RETAIN && linked == variable &&
      lookup_attribute(kUsed, DECL_ATTRIBUTES(variable)))
    name += "R";
#endif
  if (tree group = owner ? owner->get_comdat_group() : nullptr) {
    name += "G";
    links += "," + std::string(plain_name(group)) + ",comdat";
  }
  name += (flags & SECTION_BSS ? "\",%nobits" : "\",%progbits") + links + " " ASM_COMMENT_START " ";
  node->set_section((name + std::string(symbol_name(variable))).c_str());
  node->implicit_section = false;
}

// Adds the functions whose code refers to a variable, by way of tied ones too. Null stands for any
// other referrer.
void find_owners(symtab_node* node, std::set<symtab_node*>& seen, std::set<cgraph_node*>& owners) {
  if (!seen.insert(node).second) return;
  if (node->used_from_other_partition) owners.insert(nullptr);
  ipa_ref* reference;
  for (unsigned i = 0; node->iterate_referring(i, reference); i++) {
    cgraph_node* function = dyn_cast<cgraph_node*>(reference->referring);
    if (!function && is_tied(reference->referring->decl))
      find_owners(reference->referring, seen, owners);
    else
      owners.insert(function && function->inlined_to ? function->inlined_to : function);
  }
}

// GCC makes the vector variants of a function after IPA.
bool keeps_its_code(cgraph_node* node) {
  return node && !DECL_EXTERNAL(node->decl) && !node->in_other_partition &&
         !lookup_attribute("omp declare simd", DECL_ATTRIBUTES(node->decl));
}

}  // namespace

bool is_tied(tree variable) { return lookup_attribute(kTied, DECL_ATTRIBUTES(variable)); }

void tie(tree variable, bool used) {
  add_attribute(variable, kTied);
  if (used) add_attribute(variable, kUsed);
  if (after_ipa()) bind(variable, cgraph_node::get(cfun->decl));
}

void settle_ties() {
  varpool_node* node;
  FOR_EACH_DEFINED_VARIABLE(node) {
    if (!is_tied(node->decl) || node->in_other_partition) continue;
    std::set<symtab_node*> seen;
    std::set<cgraph_node*> owners;
    find_owners(node, seen, owners);
    bool has_owner = owners.size() == 1 && keeps_its_code(*owners.begin());
    bind(node->decl, has_owner ? *owners.begin() : nullptr);
  }
}

std::string_view section_name(tree decl) {
  symtab_node* node = symtab_node::get(decl);
  if (!node || !node->get_section() || node->implicit_section) return {};
  std::string_view name = node->get_section();
  return is_tied(decl) ? name.substr(0, name.find(',')) : name;
}

}  // namespace gimbal
