#include "patch_values.h"

#include "model.h"
#include "names.h"

namespace gimbal {
namespace {

tree integer_type(unsigned bits, bool is_unsigned) {
  // The standard types, where there are any, since alias analysis and LTO know them.
  for (auto [with_sign, without] : {std::pair(integer_type_node, unsigned_type_node),
                                    {long_integer_type_node, long_unsigned_type_node},
                                    {long_long_integer_type_node, long_long_unsigned_type_node},
                                    {short_integer_type_node, short_unsigned_type_node},
                                    {signed_char_type_node, unsigned_char_type_node}})
    if (TYPE_PRECISION(with_sign) == bits) return is_unsigned ? without : with_sign;
  return nullptr;
}

tree with_alloc_size(tree function, const Ids& params) {
  tree args = nullptr;
  for (Id n : params) args = tree_cons(nullptr, build_int_cst(integer_type_node, n), args);
  return with_attribute(function, "alloc_size", nreverse(args));
}

tree make_integer(tree type, const Patch::Value& spec) {
  if (spec.words.empty()) return build_int_cst(type, spec.integer);
  unsigned bits = TYPE_PRECISION(type);
  unsigned length = std::min<size_t>(spec.words.size(), CEIL(bits, HOST_BITS_PER_WIDE_INT));
  return wide_int_to_tree(type, wide_int::from_array(spec.words.data(), length, bits));
}

tree make_float(tree type, const std::string& text) {
  REAL_VALUE_TYPE number;
  if (text == "NaN") {
    real_nan(&number, "", true, TYPE_MODE(type));
  } else if (text == "+Inf" || text == "-Inf") {
    real_inf(&number);
    number.sign = text[0] == '-';
  } else {
    real_from_string3(&number, text.c_str(), TYPE_MODE(type));
  }
  return build_real(type, number);
}

tree make_string(tree type, const std::string& text) {
  tree string = build_string(text.size(), text.data());
  TREE_TYPE(string) = type;
  TREE_READONLY(string) = TREE_STATIC(string) = true;
  return string;
}

tree make_local(tree type, const std::string& name) {
  tree local = create_tmp_var(TYPE_MAIN_VARIANT(type));
  if (!name.empty()) DECL_NAME(local) = get_identifier(name.c_str());
  TREE_ADDRESSABLE(local) = true;  // keeps it in memory until GCC sees no need
  TREE_THIS_VOLATILE(local) = TYPE_VOLATILE(type);
  return local;
}

// GCC wants exactly the type that points to the place; all data pointers can stand for it.
tree make_address(tree place) {
  tree address = build1(ADDR_EXPR, build_pointer_type(TREE_TYPE(place)), place);
  recompute_tree_invariant_for_addr_expr(address);
  return address;
}

tree volatile_if(bool condition, tree place) {
  if (condition) TREE_THIS_VOLATILE(place) = TREE_SIDE_EFFECTS(place) = true;
  return place;
}

tree nth_field(tree record, Id n) {
  if (!RECORD_OR_UNION_TYPE_P(record)) return nullptr;
  for (tree field = TYPE_FIELDS(record); field; field = DECL_CHAIN(field))
    if (TREE_CODE(field) == FIELD_DECL && --n == 0) return field;
  return nullptr;
}

}  // namespace

Operands::Operands(const Patch& patch, const Snapshot& snapshot, const Tables& tables,
                   Symbols& symbols)
    : patch_(patch),
      snapshot_(snapshot),
      tables_(tables),
      symbols_(symbols),
      globals_(patch.globals.size()),
      values_(patch.values.size()) {
  for (const Patch::Type& spec : patch.types) {
    tree type = refusal_.empty() ? make_type(spec) : nullptr;
    if (!type) refuse("it asks for a type that cannot be made");
    int qualifiers = flag_if(spec.flags & pb::Type::kCONST, TYPE_QUAL_CONST) |
                     flag_if(spec.flags & pb::Type::kVOLATILE, TYPE_QUAL_VOLATILE);
    if (type && qualifiers && TREE_CODE(type) != FUNCTION_TYPE)
      type = build_qualified_type(type, qualifiers);
    types_.push_back(type);
  }
  for (tree value : snapshot.values)
    if (VAR_OR_FUNCTION_DECL_P(value)) used_globals_.add(value);
}

std::nullptr_t Operands::refuse(const std::string& reason) {
  if (refusal_.empty()) refusal_ = reason;
  return nullptr;
}

tree Operands::type(Id id) {
  if (id > snapshot_.type_count) return types_[id - snapshot_.type_count - 1];
  return snapshot_.added ? snapshot_.added->type(tables_, id) : tables_.type(id);
}

tree Operands::make_struct(const Patch::Type& spec) {
  std::vector<tree> key;
  for (const Patch::Field& member : spec.fields)
    key.insert(key.end(), {get_identifier(member.name.c_str()), type(member.type)});
  tree& record = symbols_.struct_with(key);
  if (record) return record;
  tree reversed = nullptr;
  for (size_t i = 0; i < key.size(); i += 2) {
    tree of = AGGREGATE_TYPE_P(key[i + 1]) ? key[i + 1] : TYPE_MAIN_VARIANT(key[i + 1]);
    int64_t align = AGGREGATE_TYPE_P(of) ? TYPE_ALIGN_UNIT(of) : int_size_in_bytes(of);
    if (int_size_in_bytes(of) <= 0 || !pow2p_hwi(align)) return nullptr;
    tree field = build_decl(BUILTINS_LOCATION, FIELD_DECL, key[i], of);
    // So that the layout is the one that the pass was told, on any target.
    SET_DECL_ALIGN(field, align * BITS_PER_UNIT);
    DECL_USER_ALIGN(field) = true;
    DECL_CHAIN(field) = std::exchange(reversed, field);
  }
  record = make_node(RECORD_TYPE);
  // LTO must come to a C++ class before it comes to what holds one.
  for (tree field = reversed; field; field = DECL_CHAIN(field))
    if (tree of = strip_array_types(TREE_TYPE(field)); RECORD_OR_UNION_TYPE_P(of))
      TYPE_CXX_ODR_P(record) |= TYPE_CXX_ODR_P(of);
  TYPE_ARTIFICIAL(record) = true;  // before its layout, or -Wpadded would speak of it
  unsigned packing = std::exchange(maximum_field_alignment, 0);
  finish_builtin_struct(record, "gimbal_struct", reversed, nullptr);
  maximum_field_alignment = packing;
  return record;
}

tree Operands::make_type(const Patch::Type& spec) {
  using namespace pb::Type;
  switch (spec.kind) {
    case kVOID: return void_type_node;
    case kBOOL: return boolean_type_node;
    case kSTRUCT: return make_struct(spec);
    case kINT: return integer_type(spec.bits, spec.flags & kUNSIGNED);
    case kFLOAT:
      return spec.bits == 32 ? float_type_node : spec.bits == 64 ? double_type_node : nullptr;
  }
  if (!spec.elem) return nullptr;
  tree elem = type(spec.elem);
  switch (spec.kind) {
    case kPOINTER: return build_pointer_type(elem);
    case kARRAY: {
      if (!COMPLETE_TYPE_P(elem) || FUNC_OR_METHOD_TYPE_P(elem)) return nullptr;
      tree array = build_array_type_nelts(elem, spec.length);
      return valid_constant_size_p(TYPE_SIZE_UNIT(array)) ? array : nullptr;
    }
    case kFUNCTION: {
      std::vector<tree> params;
      for (Id param : spec.params) params.push_back(type(param));
      tree function = spec.flags & (kVARIADIC | kUNPROTOTYPED)
                          ? build_varargs_function_type_array(elem, params.size(), params.data())
                          : build_function_type_array(elem, params.size(), params.data());
      return spec.alloc_size.empty() ? function : with_alloc_size(function, spec.alloc_size);
    }
    default: return nullptr;
  }
}

tree Operands::global(Id id) {
  if (id > snapshot_.global_count) {
    size_t index = id - snapshot_.global_count - 1;
    const Patch::Global& spec = patch_.globals[index];
    if (!globals_[index] && refusal_.empty())
      globals_[index] = symbols_.declare(spec, type(spec.type), refusal_);
    return globals_[index];
  }
  if (const Added* added = snapshot_.added; added && id > added->global_count)
    return added->functions[id - added->global_count - 1];
  tree decl = tables_.global(id);
  if (!used_globals_.contains(decl) && !accepts_new_uses(decl))
    return refuse("it is too late to use " + scoped_name(decl));
  if (VAR_P(decl)) varpool_node::get_create(decl);
  return decl;
}

bool Operands::never_returns(Id id) const {
  if (id <= snapshot_.values.size()) return false;
  const Patch::Value& spec = patch_.values[id - snapshot_.values.size() - 1];
  return !spec.origin && spec.kind == pb::Value::kGLOBAL && spec.index > snapshot_.global_count &&
         (patch_.globals[spec.index - snapshot_.global_count - 1].flags & pb::Global::kNO_RETURN);
}

tree Operands::use(Id id) {
  tree shared = refusal_.empty() ? value(id) : nullptr;
  return shared ? unshare_expr(shared) : nullptr;
}

tree Operands::value(Id id) {
  if (id <= snapshot_.values.size()) {
    tree old = snapshot_.values[id - 1];
    bool unused_param = TREE_CODE(old) == PARM_DECL && is_gimple_reg(old);
    return unused_param ? get_or_create_ssa_default_def(cfun, old) : old;
  }
  size_t index = id - snapshot_.values.size() - 1;
  if (!values_[index]) values_[index] = make_value(patch_.values[index]);
  return values_[index];
}

tree Operands::make_value(const Patch::Value& spec) {
  using namespace pb::Value;
  std::vector<tree> args;
  for (Id arg : spec.args) args.push_back(use(arg));
  if (!refusal_.empty()) return nullptr;
  if (spec.origin) return copy_value(value(spec.origin), args);
  if (spec.kind == kGLOBAL) return global(spec.index);
  if (spec.kind == kCODE) return code_address(spec.index);

  tree of = type(spec.type);
  switch (spec.kind) {
    case kREG:
      if (!is_gimple_reg_type(of) || VOID_TYPE_P(of)) break;
      new_regs_.push_back(spec.name.empty() ? make_ssa_name(of)
                                            : make_temp_ssa_name(of, nullptr, spec.name.c_str()));
      return new_regs_.back();
    case kINT:
      if (!INTEGRAL_TYPE_P(of) && !POINTER_TYPE_P(of)) break;
      return make_integer(of, spec);
    case kFLOAT:
      if (!SCALAR_FLOAT_TYPE_P(of)) break;
      return make_float(of, spec.text);
    case kSTRING:
      if (TREE_CODE(of) != ARRAY_TYPE) break;
      return make_string(of, spec.text);
    case kLOCAL:
      if (int_size_in_bytes(of) < 0 || TREE_ADDRESSABLE(of)) break;
      return make_local(of, spec.name);
    default:
      if (tree part = make_part(spec, args)) return part;
  }
  return refuse("it asks for a value that cannot be made");
}

tree Operands::code_address(Id block) {
  if (!block && !is_clone_by_gcc(cgraph_node::get(cfun->decl))) return make_address(cfun->decl);
  tree& label = block_labels_[std::max(block, 1u)];
  if (!label) label = create_artificial_label(UNKNOWN_LOCATION);
  FORCED_LABEL(label) = true;
  return build_fold_addr_expr_with_type(label, ptr_type_node);
}

// The values that are made of others.
tree Operands::make_part(const Patch::Value& spec, const std::vector<tree>& args) {
  using namespace pb::Value;
  if (args.size() != (spec.kind == kINDEX ? 2u : 1u)) return nullptr;
  tree whole = TREE_TYPE(args[0]);
  switch (spec.kind) {
    case kADDR: return make_address(args[0]);
    case kDEREF: {
      if (!POINTER_TYPE_P(whole)) return nullptr;
      tree of = type(spec.type);
      int space = ENCODE_QUAL_ADDR_SPACE(TYPE_ADDR_SPACE(TREE_TYPE(whole)));
      if (space) of = build_qualified_type(of, TYPE_QUALS(of) | space);
      // The type of the offset decides what this may alias: here, everything.
      tree any = build_pointer_type_for_mode(build_qualified_type(char_type_node, space),
                                             TYPE_MODE(whole), true);
      tree ref = build2(MEM_REF, of, args[0], build_int_cst(any, spec.integer));
      return settle_pointer(volatile_if(TYPE_VOLATILE(of), ref));
    }
    case kFIELD: {
      tree field = nth_field(whole, spec.index);
      if (!field || TREE_CODE(DECL_FIELD_OFFSET(field)) != INTEGER_CST) return nullptr;
      return volatile_if(TREE_THIS_VOLATILE(field),
                         build3(COMPONENT_REF, TREE_TYPE(field), args[0], field, nullptr));
    }
    case kINDEX:
      if (TREE_CODE(whole) != ARRAY_TYPE || int_size_in_bytes(TREE_TYPE(whole)) < 0) return nullptr;
      return volatile_if(TYPE_VOLATILE(TREE_TYPE(whole)),
                         build4(ARRAY_REF, TREE_TYPE(whole), args[0], args[1], nullptr, nullptr));
    default: return nullptr;
  }
}

tree Operands::copy_value(tree origin, const std::vector<tree>& args) {
  Slots slots;
  value_slots(origin, slots);
  if (slots.length() != args.size()) return refuse("a copy of a value has the wrong parts");
  if (args.empty()) return origin;
  if (TREE_CODE(origin) == ADDR_EXPR) return make_address(args[0]);

  tree copy = copy_node(origin);
  if (TREE_CODE(copy) == CONSTRUCTOR)
    CONSTRUCTOR_ELTS(copy) = vec_safe_copy(CONSTRUCTOR_ELTS(copy));
  slots.truncate(0);
  value_slots(copy, slots);
  for (unsigned i = 0; i < args.size(); i++) *slots[i] = args[i];
  if (TREE_CODE(copy) == CONSTRUCTOR) recompute_constructor_flags(copy);
  if (handled_component_p(copy)) return volatile_if(TREE_THIS_VOLATILE(args[0]), copy);
  if (TREE_CODE(copy) != MEM_REF && TREE_CODE(copy) != TARGET_MEM_REF) return copy;
  // What GCC knew of the old pointer says nothing of the new one.
  MR_DEPENDENCE_CLIQUE(copy) = MR_DEPENDENCE_BASE(copy) = 0;
  TREE_THIS_NOTRAP(copy) = false;
  return settle_pointer(copy);
}

// GIMPLE goes through the address of a whole object only: *&a.b must be written MEM[&a + offset].
tree Operands::settle_pointer(tree ref) {
  tree &pointer = TREE_OPERAND(ref, 0), &offset = TREE_OPERAND(ref, 1);
  if (is_gimple_mem_ref_addr(pointer)) return ref;
  poly_int64 bytes;
  tree base = TREE_CODE(pointer) == ADDR_EXPR
                  ? get_addr_base_and_unit_offset(TREE_OPERAND(pointer, 0), &bytes)
                  : nullptr;
  if (!base) return refuse("it goes through an address that must be in a register first");
  if (TREE_CODE(base) == MEM_REF) {
    bytes += mem_ref_offset(base).force_shwi();
    pointer = TREE_OPERAND(base, 0);
  } else {
    pointer = make_address(base);
  }
  offset = int_const_binop(PLUS_EXPR, offset, build_int_cst(TREE_TYPE(offset), bytes));
  return ref;
}

}  // namespace gimbal
