#include "restrictions.h"

#include "folding.h"
#include "folding_loops.h"

namespace gimbal {

unsigned Restrictions::flags() {
  using namespace pb::Function;
  // What was to be inlined has been.
  if (after_ipa()) return flag_if(is_fragile_alone() || must_unroll_alone(), kMUST_FOLD);
  if (!std::exchange(known_, true)) find();
  // GCC may since have split or cloned the function.
  return flags_[DECL_UID(cfun->decl)] | flags_[DECL_UID(DECL_ORIGIN(cfun->decl))];
}

void Restrictions::find() {
  flags_.clear();
  std::vector<cgraph_node*> nodes;
  Callees clobbered, kept;
  cgraph_node* node;
  FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node) {
    function* fn = DECL_STRUCT_FUNCTION(node->decl);
    if (!fn || !(fn->curr_properties & PROP_cfg)) continue;
    nodes.push_back(node);
    called_while_registers_live(fn, clobbered, kept);
  }
  hold_registers(clobbered, nodes, false);
  hold_registers(kept, nodes, true);
  spread(fragile_functions(nodes), pb::Function::kMUST_FOLD);
  spread(functions_that_must_unroll(nodes), pb::Function::kMUST_FOLD);
}

// GCC may find where a pointer leads, and inline that too.
void Restrictions::hold_registers(const Callees& callees, const std::vector<cgraph_node*>& nodes,
                                  bool only_forced) {
  if (!spread(callees.direct, pb::Function::kREGISTERS_HELD) && !callees.indirect) return;
  std::vector<cgraph_node*> targets;
  for (cgraph_node* node : nodes)
    if ((node->address_taken || DECL_VIRTUAL_P(node->decl)) && !DECL_UNINLINABLE(node->decl) &&
        (!only_forced || DECL_DISREGARD_INLINE_LIMITS(node->decl)))
      targets.push_back(node);
  spread(targets, pb::Function::kREGISTERS_HELD);
}

// Gives a flag to some functions, and to all that may be inlined into them. Returns whether one
// that gains it calls through a pointer.
bool Restrictions::spread(std::vector<cgraph_node*> nodes, unsigned flag) {
  bool indirect = false;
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
    indirect |= node->indirect_calls && !DECL_UNINLINABLE(node->decl);
    ipa_ref* reference;
    for (unsigned i = 0; node->iterate_reference(i, reference); i++) follow(reference->referred);
  }
  return indirect;
}

}  // namespace gimbal
