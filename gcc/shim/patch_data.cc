#include "patch_data.h"

#include "patch_stmts.h"
#include "ties.h"

namespace gimbal {
namespace {

bool is_byte(tree type) { return type_kind(type) == pb::Type::kINT && TYPE_PRECISION(type) == 8; }

// The string of bytes that a value points to the start of, or null.
tree whole_string(tree value) {
  tree string = value && TREE_CODE(value) == ADDR_EXPR ? TREE_OPERAND(value, 0) : nullptr;
  return string && TREE_CODE(string) == STRING_CST && is_byte(TREE_TYPE(TREE_TYPE(string)))
             ? string
             : nullptr;
}

bool same_constant(tree a, tree b) {
  if (!a || !b || TREE_CODE(a) != CONSTRUCTOR || TREE_CODE(b) != CONSTRUCTOR)
    return a && b ? operand_equal_p(a, b) : a == b;
  bool same = CONSTRUCTOR_NELTS(a) == CONSTRUCTOR_NELTS(b);
  for (unsigned i = 0; same && i < CONSTRUCTOR_NELTS(a); i++)
    same = operand_equal_p(CONSTRUCTOR_ELT(a, i)->index, CONSTRUCTOR_ELT(b, i)->index) &&
           same_constant(CONSTRUCTOR_ELT(a, i)->value, CONSTRUCTOR_ELT(b, i)->value);
  return same;
}

// What a patch leaves unsaid of a variable that the unit has already does not count.
bool is_defined_as(tree decl, const Patch::Global& spec, tree value) {
  varpool_node* node = varpool_node::get(decl);
  if (node->in_other_partition) return true;
  return (spec.section.empty() || spec.section == section_name(decl)) &&
         spec.align <= DECL_ALIGN_UNIT(decl) &&
         (!value || same_constant(value, node->get_constructor()));
}

// An empty asm that names a variable keeps it for as long as any copy of the code is kept.
void refer_to(tree variable) {
  tree constraint = build_tree_list(nullptr, build_string(2, "X"));
  vec<tree, va_gc>* inputs = nullptr;
  vec_safe_push(inputs, build_tree_list(constraint, build_fold_addr_expr(variable)));
  gasm* stmt = gimple_build_asm_vec("", inputs, nullptr, nullptr, nullptr);
  gimple_asm_set_volatile(stmt, true);
  gsi_insert_on_edge_immediate(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)), stmt);
}

}  // namespace

StaticData::StaticData(const Patch& patch, const Snapshot& snapshot, Operands& operands,
                       Symbols& symbols)
    : operands_(operands), symbols_(symbols) {
  Id id = snapshot.global_count;
  for (const Patch::Global& spec : patch.globals) {
    id++;
    tree decl = spec.flags & pb::Global::kDEFINED ? operands.global(id) : nullptr;
    if (!decl) continue;
    size_t next = 0;
    tree value = initialiser(TREE_TYPE(decl), spec.init, next);
    if (symbols.awaits_definition(decl))
      variables_.push_back({&spec, decl, value});
    else if (!is_defined_as(decl, spec, value))
      operands.refuse(spec.name + " is already defined in another way");
  }
  for (const Patch::Constructor& spec : patch.constructors) {
    Call& call = calls_.emplace_back(Call{&spec, operands.use(spec.callee), {}});
    for (Id arg : spec.args) call.args.push_back(constant(arg));
  }
}

tree StaticData::constant(Id id) {
  tree value = id ? operands_.use(id) : nullptr;
  if (!value) return nullptr;
  note_address(value);
  return unshare_expr_without_location(value);  // that names a scope of the function
}

// Deals values out to the scalars of a type, as ir/checkdata.go does. Null is zero.
tree StaticData::initialiser(tree type, const Ids& values, size_t& next) {
  if (next == values.size()) return nullptr;
  if (!AGGREGATE_TYPE_P(type)) {
    tree value = constant(values[next++]);
    return value ? fold_convert(type, value) : nullptr;
  }
  vec<constructor_elt, va_gc>* parts = nullptr;
  auto add = [&](tree index, tree of) {
    if (tree value = initialiser(of, values, next)) CONSTRUCTOR_APPEND_ELT(parts, index, value);
  };
  if (TREE_CODE(type) == ARRAY_TYPE) {
    tree element = TREE_TYPE(type);
    if (tree string = is_byte(element) ? whole_string(constant(values[next])) : nullptr) {
      next++;
      TREE_TYPE(string = copy_node(string)) = type;
      return string;
    }
    int64_t length = int_size_in_bytes(type) / std::max<int64_t>(int_size_in_bytes(element), 1);
    for (int64_t i = 0; i < length && next < values.size(); i++) add(size_int(i), element);
  } else {
    for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field)) {
      if (TREE_CODE(field) != FIELD_DECL) continue;
      add(field, TREE_TYPE(field));
      if (TREE_CODE(type) != RECORD_TYPE) break;
    }
  }
  if (!parts) return nullptr;
  tree whole = build_constructor(type, parts);
  TREE_CONSTANT(whole) = TREE_STATIC(whole) = true;
  return whole;
}

void StaticData::attach(const std::vector<basic_block>& blocks) {
  for (auto [block, label] : operands_.block_labels()) symbols_.labels.add(label, blocks[block]);
  if (after_ipa()) return;
  constexpr unsigned kept = pb::Global::kTIED | pb::Global::kUSED;
  for (const Variable& variable : variables_)
    if ((variable.spec->flags & kept) == kept) refer_to(variable.decl);
}

void StaticData::define() {
  for (auto [spec, decl, value] : variables_) {
    DECL_INITIAL(decl) = value;
    if (spec->flags & pb::Global::kTIED) tie(decl, spec->flags & pb::Global::kUSED);
  }
  // Only now, since at -O0 GCC writes each out at once, with what it knows of the others.
  for (const Variable& variable : variables_) symbols_.define(variable.decl);
  for (const Call& call : calls_)
    symbols_.constructors.add(call.spec->destructor, call.spec->priority, call.callee, call.args);
}

}  // namespace gimbal
