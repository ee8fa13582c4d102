#include "restrictions.h"

#include "folding.h"
#include "registers.h"

namespace gimbal {

unsigned Restrictions::flags() {
  using namespace pb::Function;
  // What was to be inlined has been.
  if (after_ipa()) return flag_if(is_fragile_alone(), kMUST_FOLD);
  if (!std::exchange(known_, true)) find();
  // GCC may since have split or cloned the function.
  return flags_[DECL_UID(cfun->decl)] | flags_[DECL_UID(DECL_ORIGIN(cfun->decl))];
}

void Restrictions::find() {
  flags_.clear();
  std::vector<cgraph_node*> nodes;
  cgraph_node* node;
  FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node) {
    function* fn = DECL_STRUCT_FUNCTION(node->decl);
    if (!fn || !(fn->curr_properties & PROP_cfg)) continue;
    nodes.push_back(node);
    spread(called_while_registers_live(fn), pb::Function::kREGISTERS_HELD);
  }
  spread(fragile_functions(nodes), pb::Function::kMUST_FOLD);
}

// Gives a flag to some functions, and to all that may be inlined into them.
void Restrictions::spread(std::vector<cgraph_node*> nodes, unsigned flag) {
  auto follow = [&](symtab_node* used) {
    cgraph_node* callee = dyn_cast<cgraph_node*>(used);
    if (callee && !DECL_UNINLINABLE(callee->decl)) nodes.push_back(callee);
  };
  while (!nodes.empty()) {
    cgraph_node* node = nodes.back()->ultimate_alias_target();
    nodes.pop_back();
    unsigned& flags = flags_[DECL_UID(node->decl)];
    if (std::exchange(flags, flags | flag) & flag) continue;
    for (cgraph_edge* call = node->callees; call; call = call->next_callee) follow(call->callee);
    ipa_ref* reference;
    for (unsigned i = 0; node->iterate_reference(i, reference); i++) follow(reference->referred);
  }
}

}  // namespace gimbal
