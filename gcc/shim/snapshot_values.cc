// The operands of a snapshot.
#include "model.h"
#include "names.h"
#include "registers.h"
#include "snapshot.h"

namespace gimbal {
namespace {

bool is_global(tree value) {
  return TREE_CODE(value) == FUNCTION_DECL || (VAR_P(value) && is_global_var(value));
}

bool is_local(tree value) {
  return TREE_CODE(value) == PARM_DECL || TREE_CODE(value) == RESULT_DECL ||
         (VAR_P(value) && !is_global_var(value));
}

bool is_unused_param(tree value) { return TREE_CODE(value) == PARM_DECL && is_gimple_reg(value); }

unsigned reg_flags(tree name) {
  using namespace pb::Value;
  unsigned flags = flag_if(SSA_NAME_OCCURS_IN_ABNORMAL_PHI(name), kABNORMAL);
  if (!SSA_NAME_IS_DEFAULT_DEF(name)) return flags;
  tree var = SSA_NAME_VAR(name);
  if (var == cfun->static_chain_decl || (TREE_CODE(var) == RESULT_DECL && DECL_BY_REFERENCE(var)))
    return flags | kPARAM | kPINNED;
  if (TREE_CODE(var) == PARM_DECL) return flags | kPARAM;
  // A simd loop is tied to its lanes by the variable behind an undefined name.
  return flags | kUNDEFINED | flag_if(cfun->has_simduid_loops && DECL_ARTIFICIAL(var), kPINNED);
}

bool has_address(tree place) {
  for (;; place = TREE_OPERAND(place, 0)) {
    if (reverse_storage_order_for_component_p(place)) return false;
    switch (TREE_CODE(place)) {
      case COMPONENT_REF: {
        tree field = TREE_OPERAND(place, 1);
        if (DECL_BIT_FIELD_TYPE(field) || DECL_NONADDRESSABLE_P(field)) return false;
        continue;
      }
      case ARRAY_REF:
      case REALPART_EXPR:
      case IMAGPART_EXPR: continue;
      case MEM_REF: {
        tree pointer = TREE_OPERAND(place, 0);
        return TREE_CODE(pointer) != ADDR_EXPR || has_address(TREE_OPERAND(pointer, 0));
      }
      case STRING_CST: return true;
      default:
        if (is_global(place)) return may_take_address(place);
        return is_local(place) && !(VAR_P(place) && DECL_HARD_REGISTER(place));
    }
  }
}

unsigned value_flags(tree value) {
  using namespace pb::Value;
  if (TREE_CODE(value) == SSA_NAME) return reg_flags(value);
  if (is_unused_param(value)) return kPARAM;
  if (!is_place(value)) return flag_if(is_gimple_min_invariant(value), kCONSTANT);
  return kPLACE | flag_if(!has_address(value), kNO_ADDRESS) |
         flag_if(TREE_CODE(value) != FUNCTION_DECL && TREE_THIS_VOLATILE(value), kVOLATILE) |
         flag_if(TREE_CODE(value) == PARM_DECL, kPARAM) |
         flag_if(TREE_CODE(value) == RESULT_DECL, kPINNED) |
         flag_if(is_register_variable(value), kREGISTER) |
         flag_if(is_local(value) && TREE_ADDRESSABLE(value), kESCAPES);
}

void put_integer(Writer& out, tree value) {
  if (tree_fits_shwi_p(value)) {
    if (int64_t small = tree_to_shwi(value)) out.add_sint64(pb::Value::f_int, small);
    return;
  }
  protozero::packed_field_fixed64 words(out, pb::Value::f_words);
  for (int i = 0; i < TREE_INT_CST_EXT_NUNITS(value); i++)
    words.add_element(TREE_INT_CST_ELT(value, i));
}

std::string float_text(const REAL_VALUE_TYPE* number) {
  if (real_isnan(number)) return "NaN";
  if (real_isinf(number)) return real_isneg(number) ? "-Inf" : "+Inf";
  char text[128];
  real_to_hexadecimal(text, number, sizeof text, 0, 1);
  return text;
}

bool counts_from_zero(tree element) {
  tree array = TREE_TYPE(TREE_OPERAND(element, 0));
  if (TREE_CODE(array) != ARRAY_TYPE) return false;
  tree low = TREE_OPERAND(element, 2);
  if (!low && TYPE_DOMAIN(array)) low = TYPE_MIN_VALUE(TYPE_DOMAIN(array));
  return !low || integer_zerop(low);
}

}  // namespace

ValueEncoder::ValueEncoder(Tables& tables, std::vector<tree>& values, std::string& out)
    : tables_(tables), values_(values), out_(out), by_version_(num_ssa_names) {}

Id ValueEncoder::id(tree value) {
  if (TREE_CODE(value) == SSA_NAME) {
    Id& known = by_version_[SSA_NAME_VERSION(value)];
    return known ? known : known = add(value);
  }
  // Whether GCC shares an expression is an accident, which must not show in the numbers.
  if (EXPR_P(value)) return add(value);
  if (Id* known = by_tree_.get(value)) return *known;
  Id fresh = add(value);
  by_tree_.put(value, fresh);
  return fresh;
}

Id ValueEncoder::param_id(tree param) {
  tree name = is_gimple_reg(param) ? ssa_default_def(cfun, param) : nullptr;
  return id(name ? name : param);
}

Id ValueEncoder::add(tree value) {
  using namespace pb::Value;
  Slots slots;
  value_slots(value, slots);
  auto_vec<Id, 8> args;
  for (tree* slot : slots) args.safe_push(id(*slot));

  Writer function(out_);
  Writer out(function, pb::Function::f_values);
  Kind kind = describe(out, value);
  put(out, f_kind, kind);
  if (kind == kOPAQUE) put(out, f_name, get_tree_code_name(TREE_CODE(value)));
  put(out, f_type, tables_.type_id(TREE_TYPE(value) ? TREE_TYPE(value) : void_type_node));
  put(out, f_flags, value_flags(value));
  out.add_packed_uint32(f_args, args.begin(), args.end());
  values_.push_back(value);
  return values_.size();
}

// Writes the fields that are particular to the value's kind.
pb::Value::Kind ValueEncoder::describe(Writer& out, tree value) {
  using namespace pb::Value;
  if (is_global(value)) {
    put(out, f_index, tables_.global_id(value));
    return kGLOBAL;
  }
  if (is_local(value) || TREE_CODE(value) == SSA_NAME) {
    put(out, f_name, plain_name(value));
    return is_local(value) && !is_unused_param(value) ? kLOCAL : kREG;
  }
  switch (TREE_CODE(value)) {
    case INTEGER_CST:
      put_integer(out, value);
      return type_kind(TREE_TYPE(value)) == pb::Type::kOTHER ? kOPAQUE : kINT;
    case REAL_CST:
      if (TREE_REAL_CST_PTR(value)->decimal) return kOPAQUE;
      put(out, f_text, float_text(TREE_REAL_CST_PTR(value)));
      return kFLOAT;
    case STRING_CST:
      out.add_bytes(f_text, TREE_STRING_POINTER(value), TREE_STRING_LENGTH(value));
      return kSTRING;
    case MEM_REF:
      if (TREE_CODE(TREE_OPERAND(value, 1)) != INTEGER_CST) return kOPAQUE;
      if (int64_t offset = int_cst_value(TREE_OPERAND(value, 1))) out.add_sint64(f_int, offset);
      return kDEREF;
    case COMPONENT_REF: {
      tree record = TREE_TYPE(TREE_OPERAND(value, 0));
      if (!is_place(value) || type_kind(record) == pb::Type::kOTHER) return kOPAQUE;
      Id field = tables_.field_id(record, TREE_OPERAND(value, 1));
      put(out, f_index, field);
      return field ? kFIELD : kOPAQUE;
    }
    case ARRAY_REF: return is_place(value) && counts_from_zero(value) ? kINDEX : kOPAQUE;
    case ADDR_EXPR: return kADDR;
    default: return kOPAQUE;
  }
}

}  // namespace gimbal
