#include "runtime.h"

namespace gimbal {
namespace {

constexpr std::string_view kRuntimeMark = "/* gimbal runtime */\n";

}  // namespace

void Runtime::add(const std::string& assembly) {
  if (assembly.empty()) return;
  text_ += assembly + "\n";
  if (!flag_generate_lto || after_ipa()) return;
  std::string marked = std::string(kRuntimeMark) + assembly;
  symtab->finalize_toplevel_asm(build_string(marked.size(), marked.data()));
}

// GCC would write top-level assembly before the functions.
void Runtime::reclaim() {
  for (asm_node* node = symtab->first_asm_symbol(); node;
       node = static_cast<asm_node*>(node->next)) {
    if (TREE_CODE(node->asm_str) != STRING_CST) continue;
    std::string_view text = TREE_STRING_POINTER(node->asm_str);
    if (text.substr(0, kRuntimeMark.size()) != kRuntimeMark) continue;
    if (in_lto_p) text_.append(text.substr(kRuntimeMark.size())).append("\n");
    node->asm_str = build_string(0, "");
  }
}

void Runtime::write() const {
  bool slim = flag_generate_lto && !flag_fat_lto_objects;
  if (!slim) fwrite(text_.data(), 1, text_.size(), asm_out_file);
}

}  // namespace gimbal
