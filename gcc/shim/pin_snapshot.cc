#include "pin_snapshot.h"

#include "names.h"
#include "patch_symbols.h"

namespace gimbal::pin {
namespace {

// Whether the current function may begin to use a value that it does not have.
bool may_import(tree node) {
  if (CONSTANT_CLASS_P(node)) return true;
  if (TREE_CODE(node) == ADDR_EXPR)
    return is_gimple_min_invariant(node) && may_import(get_base_address(TREE_OPERAND(node, 0)));
  if (TREE_CODE(node) == FUNCTION_DECL) return may_take_address(node) && accepts_new_uses(node);
  if (!VAR_P(node) || DECL_HAS_VALUE_EXPR_P(node)) return false;
  if (is_global_var(node)) return accepts_new_uses(node);
  return !is_gimple_reg(node) && cfun->local_decls && cfun->local_decls->contains(node);
}

// The name of what a register variable holds on entry to the current function, or null.
tree entry_name(tree node) {
  bool is_ours = node && is_register_variable(node) && DECL_CONTEXT(node) == cfun->decl;
  return is_ours ? get_or_create_ssa_default_def(cfun, node) : nullptr;
}

// A new call gets no edges for jumps.
bool may_call(tree decl) {
  if (TREE_CODE(decl) != FUNCTION_DECL || DECL_STATIC_CHAIN(decl)) return false;
  return !(flags_from_decl_or_type(decl) & ECF_RETURNS_TWICE) && accepts_new_uses(decl);
}

// The flags with which a patch must declare a function.
unsigned effects_of(tree decl) {
  int effects = flags_from_decl_or_type(decl);
  return flag_if(effects & ECF_NORETURN, pb::Global::kNO_RETURN) |
         flag_if(flag_exceptions && !(effects & ECF_NOTHROW), pb::Global::kTHROWS);
}

template <typename Object>
void put_ids(Writer& out, unsigned field, Registry& registry, Registry::Kind kind,
             const std::vector<Object*>& objects) {
  Handles ids;
  for (Object* object : objects) ids.push_back(registry.id(kind, object));
  put_handles(out, field, ids);
}

}  // namespace

void put_snapshot(Writer& out, const Query& query, Registry& registry, Tables& tables,
                  Snapshot& snapshot) {
  using namespace lk::PinSnapshot;
  std::vector<tree> entry_names;
  for (Handle id : query.values)
    entry_names.push_back(entry_name(registry.find_tree(Registry::kValue, id)));
  std::string body = take_snapshot(tables, snapshot);
  hash_set<tree> present;
  for (tree value : snapshot.values) present.add(value);
  ValueEncoder more(tables, snapshot.values, body);
  Ids effects;
  for (Handle id : query.values) {
    tree node = registry.find_tree(Registry::kValue, id);
    if (node && !present.contains(node) && may_import(node)) more.id(node);
    bool callable = node && may_call(node) && DECL_ASSEMBLER_NAME(node);
    out.add_bytes(f_symbols, std::string(callable ? symbol_name(node) : ""));
    effects.push_back(callable ? effects_of(node) : 0);
  }
  for (tree name : entry_names)
    if (name && !present.contains(name)) more.id(name);
  Ids types;
  for (Handle id : query.types) {
    tree type = registry.find_tree(Registry::kType, id);
    types.push_back(type ? tables.type_id(TYPE_MAIN_VARIANT(type)) : 0);
  }
  tables.describe_types();
  Writer counts(body);  // the last of a field wins
  put(counts, pb::Function::f_type_count, snapshot.type_count = tables.type_count());
  put(counts, pb::Function::f_global_count, snapshot.global_count = tables.global_count());

  put(out, f_body, body);
  put(out, f_tables, tables.take_news());
  put(out, f_types, types);
  put(out, f_effects, effects);
  put_ids(out, f_entry_names, registry, Registry::kValue, entry_names);
  put_ids(out, f_blocks, registry, Registry::kBlock, snapshot.blocks);
  put_ids(out, f_stmts, registry, Registry::kStmt, snapshot.stmts);
  put_ids(out, f_values, registry, Registry::kValue, snapshot.values);
}

}  // namespace gimbal::pin
