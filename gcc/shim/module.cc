#include "module.h"

#include "clone.h"

namespace gimbal {
namespace {

bool all_calls_known(cgraph_node* node) {
  tree decl = node->decl;
  ipa_ref* reference;
  if (TREE_PUBLIC(decl) || DECL_EXTERNAL(decl) || DECL_PRESERVE_P(decl) || DECL_VIRTUAL_P(decl) ||
      DECL_STATIC_CONSTRUCTOR(decl) || DECL_STATIC_DESTRUCTOR(decl) ||
      DECL_FUNCTION_VERSIONED(decl) || node->address_taken || node->iterate_referring(0, reference))
    return false;
  for (cgraph_edge* call = node->callers; call; call = call->next_caller)
    if (!call->caller->has_gimple_body_p() || is_own_constructor(call->caller->decl)) return false;
  return true;
}

unsigned linkage_flags(cgraph_node* node) {
  using namespace pb::Function;
  return flag_if(all_calls_known(node), kALL_CALLS_KNOWN) | flag_if(can_clone(node), kCLONEABLE) |
         flag_if(node->get_availability() <= AVAIL_INTERPOSABLE, kINTERPOSABLE);
}

void put_definition(Writer& module, Tables& tables, symtab_node* node) {
  using namespace pb::Definition;
  Writer out(module, pb::Module::f_definitions);
  put(out, f_global, tables.global_id(node->decl));
  if (node->alias)
    return put(out, f_alias_of, tables.global_id(node->ultimate_alias_target()->decl));
  if (cgraph_node* thunk = dyn_cast<cgraph_node*>(node)) {
    if (thunk->callees) put(out, f_alias_of, tables.global_id(thunk->callees->callee->decl));
    return;
  }
  Ids refs;
  ipa_ref* reference;
  for (unsigned i = 0; node->iterate_reference(i, reference); i++)
    refs.push_back(tables.global_id(reference->referred->decl));
  put(out, f_refs, refs);
}

std::vector<symtab_node*> definitions_without_body() {
  std::vector<symtab_node*> nodes;
  symtab_node* node;
  FOR_EACH_DEFINED_SYMBOL(node) {
    cgraph_node* function = dyn_cast<cgraph_node*>(node);
    if (node->analyzed && !(function && function->has_gimple_body_p())) nodes.push_back(node);
  }
  std::sort(nodes.begin(), nodes.end(), [](auto* a, auto* b) { return a->order < b->order; });
  return nodes;
}

}  // namespace

std::string take_module(Tables& tables, const std::vector<cgraph_node*>& nodes,
                        std::vector<Snapshot>& snapshots) {
  using namespace pb::Module;
  std::string bytes;
  Writer out(bytes);
  snapshots.reserve(nodes.size());
  for (cgraph_node* node : nodes) {
    InFunction scope(DECL_STRUCT_FUNCTION(node->decl));
    std::string body = take_snapshot(tables, snapshots.emplace_back());
    // Of two values of a field, the later counts.
    Writer(body).add_uint32(pb::Function::f_flags, snapshots.back().flags | linkage_flags(node));
    out.add_message(f_functions, body);
  }
  for (symtab_node* node : definitions_without_body()) put_definition(out, tables, node);
  tables.describe_types();
  put(out, f_type_count, tables.type_count());
  put(out, f_global_count, tables.global_count());
  put(out, f_flags, function_flags());
  for (Snapshot& snapshot : snapshots)
    snapshot.type_count = tables.type_count(), snapshot.global_count = tables.global_count();
  return bytes;
}

}  // namespace gimbal
