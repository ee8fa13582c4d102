#include "runtime.h"

#include "asm_names.h"

namespace gimbal {
namespace {

constexpr std::string_view kRuntimeMark = "/* gimbal runtime */\n";

bool is_runtime(std::string_view text) {
  return text.substr(0, kRuntimeMark.size()) == kRuntimeMark;
}

template <typename Visit>
void for_each_toplevel_asm(Visit visit) {
  for (asm_node* node = symtab->first_asm_symbol(); node; node = static_cast<asm_node*>(node->next))
    if (TREE_CODE(node->asm_str) == STRING_CST) visit(node, TREE_STRING_POINTER(node->asm_str));
}

// An LTO link reads a body only when it is needed, unless `load` is set.
AsmNames names_in_own_assembly(bool load) {
  AsmNames names;
  for_each_toplevel_asm([&](asm_node*, std::string_view text) {
    if (!is_runtime(text)) names.read(text);
  });
  cgraph_node* node;
  FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node) {
    if (load && in_lto_p && !node->clone_of) node->get_untransformed_body();
    function* fn = DECL_STRUCT_FUNCTION(node->decl);
    if (!fn || !fn->cfg) continue;
    basic_block block;
    FOR_EACH_BB_FN (block, fn)
      for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
        if (gasm* stmt = dyn_cast<gasm*>(gsi_stmt(at))) names.read(gimple_asm_string(stmt));
  }
  return names;
}

// A `weakref` holds its name in the assembly, though it defines nothing.
std::set<std::string> weak_references() {
  std::set<std::string> names;
  symtab_node* node;
  FOR_EACH_SYMBOL (node)
    if (node->weakref) names.insert(IDENTIFIER_POINTER(DECL_NAME(node->decl)));
  return names;
}

// A symbol that LTO has made local has `unique_name`, and still is the program's one of that name.
symtab_node* find_static(const std::string& name) {
  for (symtab_node* node = first_named(name); node; node = node->next_sharing_asm_name)
    if (node->definition && !TREE_PUBLIC(node->decl) && !node->unique_name &&
        !node->transparent_alias && node->real_symbol_p())
      return node;
  return nullptr;
}

}  // namespace

void Runtime::free_names() {
  if (shared_.empty() || seen_error()) return;
  AsmNames own = names_in_own_assembly(std::any_of(shared_.begin(), shared_.end(), find_static));
  std::set<std::string> weak = weak_references();
  for (const std::string& name : shared_) {
    symtab_node* node = find_static(name);
    if (own.defines_locally(name) || weak.count(name) || (node && own.uses(name))) {
      taken_.push_back(name);
    } else if (node) {
      SET_DECL_RTL(node->decl, nullptr);
      symtab->change_decl_assembler_name(node->decl, get_identifier((name + ".local").c_str()));
    }
  }
}

void Runtime::keep_definitions() const {
  if (in_lto_p || !(flag_generate_lto || flag_whole_program)) return;
  for (const std::string& name : shared_)
    for (symtab_node* node = first_named(name); node; node = node->next_sharing_asm_name)
      if (node->definition && TREE_PUBLIC(node->decl) && !DECL_EXTERNAL(node->decl))
        node->force_output = DECL_PRESERVE_P(node->decl) = true;
}

void Runtime::append(std::string_view assembly) {
  text_.append(assembly).append("\n");
  if (taken_.empty()) return;
  AsmNames needed;
  needed.read(assembly);
  for (const std::string& name : taken_)
    if (needed.uses(name))
      error_at(UNKNOWN_LOCATION,
               "gimbal: the runtime of a pass needs the symbol %qs, but inline assembly in this "
               "unit uses that name for a local one, or a %<weakref%> does: rename it, or leave "
               "the file out with %<not-in=%>",
               name.c_str());
}

void Runtime::add(const std::string& assembly) {
  if (assembly.empty()) return;
  append(assembly);
  if (!flag_generate_lto || after_ipa()) return;
  std::string marked = std::string(kRuntimeMark) + assembly;
  symtab->finalize_toplevel_asm(build_string(marked.size(), marked.data()));
}

// GCC would write top-level assembly before the functions.
void Runtime::reclaim() {
  for_each_toplevel_asm([&](asm_node* node, std::string_view text) {
    if (!is_runtime(text)) return;
    if (in_lto_p) append(text.substr(kRuntimeMark.size()));
    node->asm_str = build_string(0, "");
  });
}

void Runtime::write() const {
  bool slim = flag_generate_lto && !flag_fat_lto_objects;
  if (!slim) fwrite(text_.data(), 1, text_.size(), asm_out_file);
}

}  // namespace gimbal
