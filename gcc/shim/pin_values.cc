// The values and types of a View.
#include "names.h"
#include "pin_view.h"
#include "session.h"

namespace gimbal::pin {
namespace {

// A function's scopes lead to other functions and their scopes, so a step there counts for more.
constexpr int kMaxDepth = 100, kScopeStep = 16;

unsigned integer_shape(tree type) {
  unsigned shape = TYPE_UNSIGNED(type) ? lk::PinType::kU1 : lk::PinType::kI1;
  for (unsigned bits : {1, 8, 16, 32, 64}) {
    if (TYPE_PRECISION(type) == bits) return shape;
    shape++;
  }
  return lk::PinType::kOTHER;
}

uint64_t element_count(tree array) {
  tree high = TYPE_DOMAIN(array) ? TYPE_MAX_VALUE(TYPE_DOMAIN(array)) : nullptr;
  return high && tree_fits_uhwi_p(high) ? tree_to_uhwi(high) + 1 : 0;
}

}  // namespace

tree type_of(tree node) {
  if (TREE_CODE(node) == TREE_LIST) node = TREE_VALUE(node);
  if (!node || TREE_CODE(node) == IDENTIFIER_NODE) return nullptr;
  tree type = CODE_CONTAINS_STRUCT(TREE_CODE(node), TS_TYPED) ? TREE_TYPE(node) : nullptr;
  return type && TYPE_P(type) ? type : nullptr;
}

bool is_register_variable(tree node) {
  if (!VAR_P(node) && TREE_CODE(node) != PARM_DECL) return false;
  tree owner = DECL_CONTEXT(node);
  return owner && TREE_CODE(owner) == FUNCTION_DECL && is_ready(DECL_STRUCT_FUNCTION(owner)) &&
         !DECL_HAS_VALUE_EXPR_P(node) && is_gimple_reg(node);
}

Handle View::value(tree node, int depth) {
  using namespace lk::PinValue;
  if (!node || depth > kMaxDepth) return 0;
  Handle id = registry_.id(Registry::kValue, node);
  if (sent_.add(id)) return id;
  std::string message;
  Writer out(message);
  put(out, f_id, id);
  put(out, f_code, describe(out, node, depth + 1));
  if (tree of = type_of(node)) {
    put(out, f_type, type(of));
    put(out, f_read_only, TYPE_READONLY(of));
  }
  Writer(news_).add_message(lk::PinAnswer::f_values, message);
  return id;
}

void View::put_parts(Writer& out, const std::vector<tree>& parts, int depth) {
  Handles ids;
  for (tree part : parts) ids.push_back(value(part, depth));
  put_handles(out, lk::PinValue::f_parts, ids);
}

unsigned View::describe(Writer& out, tree node, int depth) {
  using namespace lk::PinValue;
  std::vector<tree> parts;
  auto made_of = [&](Code code, std::initializer_list<tree> more, int step = 0) {
    parts.insert(parts.end(), more);
    put_parts(out, parts, depth + step);
    return code;
  };
  switch (TREE_CODE(node)) {
    case INTEGER_CST:
      if (!tree_fits_shwi_p(node) &&
          !(tree_fits_uhwi_p(node) && TYPE_PRECISION(TREE_TYPE(node)) <= 64))
        return kOTHER;
      out.add_sint64(f_number, TREE_INT_CST_LOW(node));
      return kINTEGER;
    case SSA_NAME: {
      tree var = SSA_NAME_VAR(node);
      out.add_sint64(f_number, SSA_NAME_VERSION(node));
      put(out, f_link, registry_.id(Registry::kValue, var));
      put(out, f_definition, registry_.id(Registry::kStmt, SSA_NAME_DEF_STMT(node)));
      put(out, f_of_parameter, var && TREE_CODE(var) == PARM_DECL);
      put(out, f_is_virtual, virtual_operand_p(node));
      put(out, f_is_default, SSA_NAME_IS_DEFAULT_DEF(node));
      return kSSA;
    }
    case STRING_CST:
      out.add_bytes(f_text, TREE_STRING_POINTER(node), TREE_STRING_LENGTH(node));
      return kSTRING;
    case IDENTIFIER_NODE:
      out.add_bytes(f_text, IDENTIFIER_POINTER(node), IDENTIFIER_LENGTH(node));
      return kSTRING;
    case MEM_REF: return made_of(kMEM_REF, {TREE_OPERAND(node, 0), TREE_OPERAND(node, 1)});
    case ARRAY_REF: return made_of(kARRAY_REF, {TREE_OPERAND(node, 0), TREE_OPERAND(node, 1)});
    case COMPONENT_REF: return made_of(kCOMPONENT, {TREE_OPERAND(node, 0), TREE_OPERAND(node, 1)});
    case ADDR_EXPR: return made_of(kADDRESS, {TREE_OPERAND(node, 0)});
    case TREE_LIST:
      if (TREE_PURPOSE(node)) parts.push_back(TREE_PURPOSE(node));
      return made_of(kLIST, {TREE_VALUE(node)});
    case CONSTRUCTOR:
      for (unsigned i = 0; i < CONSTRUCTOR_NELTS(node); i++)
        parts.insert(parts.end(),
                     {CONSTRUCTOR_ELT(node, i)->index, CONSTRUCTOR_ELT(node, i)->value});
      return made_of(kCONSTRUCTOR, {});
    case TREE_VEC:
      for (int i = 0; i < TREE_VEC_LENGTH(node); i++) parts.push_back(TREE_VEC_ELT(node, i));
      return made_of(kVECTOR, {});
    case BLOCK:
      if (!BLOCK_VARS(node)) return kOTHER;
      put(out, f_link, registry_.id(Registry::kValue, BLOCK_SUPERCONTEXT(node)));
      return made_of(
          kSCOPE,
          {BLOCK_VARS(node), BLOCK_SUBBLOCKS(node), BLOCK_CHAIN(node), BLOCK_ABSTRACT_ORIGIN(node)},
          kScopeStep);
    case VAR_DECL:
    case PARM_DECL:
    case RESULT_DECL:
    case FUNCTION_DECL:
    case LABEL_DECL:
    case TYPE_DECL:
    case TRANSLATION_UNIT_DECL:
    case FIELD_DECL: return describe_decl(out, node, depth);
    default:
      for (int i = 0; EXPR_P(node) && i < TREE_OPERAND_LENGTH(node); i++)
        parts.push_back(TREE_OPERAND(node, i));
      return made_of(kOTHER, {});
  }
}

unsigned View::describe_decl(Writer& out, tree decl, int depth) {
  using namespace lk::PinValue;
  out.add_sint64(f_number, DECL_UID(decl));
  put(out, f_addressable, TREE_ADDRESSABLE(decl));
  put(out, f_used, TREE_USED(decl));
  put(out, f_is_virtual, virtual_operand_p(decl));
  put(out, f_is_register, is_register_variable(decl));
  put(out, f_of_parameter, TREE_CODE(decl) == PARM_DECL);
  put(out, f_link, registry_.id(Registry::kValue, DECL_CHAIN(decl)));
  std::vector<tree> parts = {DECL_NAME(decl), VAR_P(decl) ? nullptr : DECL_INITIAL(decl)};
  bool is_field = TREE_CODE(decl) == FIELD_DECL;
  if (is_field) parts.insert(parts.end(), {DECL_FIELD_OFFSET(decl), DECL_FIELD_BIT_OFFSET(decl)});
  put_parts(out, parts, depth);
  return is_field ? kFIELD : kDECL;
}

Handle View::type(tree node) {
  if (!node || !TYPE_P(node)) return 0;
  Handle id = registry_.id(Registry::kType, node);
  if (sent_.add(id)) return id;
  std::string message;
  Writer out(message);
  put(out, lk::PinType::f_id, id);
  put(out, lk::PinType::f_is_aggregate, AGGREGATE_TYPE_P(node));
  put(out, lk::PinType::f_shape, describe_type(out, node));
  Writer(news_).add_message(lk::PinAnswer::f_types, message);
  return id;
}

unsigned View::describe_type(Writer& out, tree node) {
  using namespace lk::PinType;
  switch (TREE_CODE(node)) {
    case VOID_TYPE: return kVOID;
    case BOOLEAN_TYPE: return kBOOL;
    case INTEGER_TYPE: put(out, f_width, TYPE_PRECISION(node)); return integer_shape(node);
    case REAL_TYPE:
      put(out, f_width, TYPE_PRECISION(node));
      if (DECIMAL_FLOAT_TYPE_P(node)) return kOTHER;
      return TYPE_PRECISION(node) == 32 ? kF32 : TYPE_PRECISION(node) == 64 ? kF64 : kOTHER;
    case POINTER_TYPE:
      put(out, f_elem, type(TREE_TYPE(node)));
      put(out, f_elem_const, TYPE_READONLY(TREE_TYPE(node)));
      return kPOINTER;
    case ARRAY_TYPE:
      put(out, f_elem, type(TREE_TYPE(node)));
      put(out, f_length, element_count(node));
      return kARRAY;
    case VECTOR_TYPE:
      put(out, f_elem, type(TREE_TYPE(node)));
      put(out, f_length, constant_lower_bound(TYPE_VECTOR_SUBPARTS(node)));
      return kVECTOR;
    case FUNCTION_TYPE: {
      Handles params;
      for (tree param = TYPE_ARG_TYPES(node); param; param = TREE_CHAIN(param))
        params.push_back(type(TREE_VALUE(param)));
      put_handles(out, f_params, params);
      put(out, f_elem, type(TREE_TYPE(node)));
      return kFUNCTION;
    }
    case RECORD_TYPE:
      put(out, f_name, plain_name(node));
      for (tree field = TYPE_FIELDS(node); field; field = DECL_CHAIN(field))
        if (TREE_CODE(field) == FIELD_DECL) put(out, f_fields, plain_name(field));
      return kRECORD;
    default: return kOTHER;
  }
}

}  // namespace gimbal::pin
