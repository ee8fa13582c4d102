// Types. They can be deep and cyclic, so they are numbered first and described later.
#include "attributes.h"
#include "names.h"
#include "tables.h"

namespace gimbal {
namespace {

bool has_fixed_size(tree type) {
  return TYPE_SIZE_UNIT(type) && tree_fits_uhwi_p(TYPE_SIZE_UNIT(type));
}

// The length of an array that counts from zero, or -1.
int64_t array_length(tree type) {
  tree domain = TYPE_DOMAIN(type);
  if (!domain || !has_fixed_size(type)) return -1;
  tree low = TYPE_MIN_VALUE(domain), high = TYPE_MAX_VALUE(domain);
  if (!low || !integer_zerop(low) || !high || TREE_CODE(high) != INTEGER_CST) return -1;
  return TREE_INT_CST_LOW(high) + 1;
}

bool is_special(tree type) {
  if (FUNC_OR_METHOD_TYPE_P(type)) return false;
  return type_kind(type) == pb::Type::kOTHER || TREE_ADDRESSABLE(type) ||
         !ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(type)) ||
         (AGGREGATE_TYPE_P(type) && TYPE_REVERSE_STORAGE_ORDER(type)) ||
         (TYPE_SIZE_UNIT(type) && !has_fixed_size(type)) || variably_modified_type_p(type, nullptr);
}

unsigned type_flags(tree type) {
  using namespace pb::Type;
  unsigned flags = flag_if(TYPE_READONLY(type), kCONST) | flag_if(TYPE_VOLATILE(type), kVOLATILE) |
                   flag_if(TYPE_RESTRICT(type), kRESTRICT) | flag_if(is_special(type), kSPECIAL) |
                   flag_if(TREE_CODE(type) == ENUMERAL_TYPE, kENUM) |
                   flag_if(TREE_CODE(type) == REFERENCE_TYPE, kREFERENCE) |
                   flag_if(INTEGRAL_TYPE_P(type) && TYPE_UNSIGNED(type), kUNSIGNED);
  if (FUNC_OR_METHOD_TYPE_P(type))
    return flags | flag_if(stdarg_p(type), kVARIADIC) | flag_if(!prototype_p(type), kUNPROTOTYPED);
  return flags | flag_if(!VOID_TYPE_P(type) && !has_fixed_size(type), kUNSIZED);
}

int64_t field_bit_offset(tree field) {
  tree bytes = DECL_FIELD_OFFSET(field), bits = DECL_FIELD_BIT_OFFSET(field);
  if (!bytes || !bits || !tree_fits_shwi_p(bytes) || !tree_fits_shwi_p(bits)) return -1;
  return tree_to_uhwi(bytes) * BITS_PER_UNIT + tree_to_uhwi(bits);
}

}  // namespace

pb::Type::Kind type_kind(tree type) {
  using namespace pb::Type;
  switch (TREE_CODE(type)) {
    case VOID_TYPE: return kVOID;
    case BOOLEAN_TYPE: return kBOOL;
    case INTEGER_TYPE: return kINT;
    case ENUMERAL_TYPE: return COMPLETE_TYPE_P(type) ? kINT : kOTHER;
    case REAL_TYPE: return kFLOAT;
    case POINTER_TYPE:
    case REFERENCE_TYPE: return kPOINTER;
    case ARRAY_TYPE: return kARRAY;
    case RECORD_TYPE: return kSTRUCT;
    case UNION_TYPE: return kUNION;
    case FUNCTION_TYPE:
    case METHOD_TYPE: return kFUNCTION;
    case COMPLEX_TYPE: return kCOMPLEX;
    case VECTOR_TYPE: return TYPE_VECTOR_SUBPARTS(type).is_constant() ? kVECTOR : kOTHER;
    default: return kOTHER;
  }
}

Id Tables::type_id(tree type) {
  bool known;
  Id& id = type_ids_.get_or_insert(type, &known);
  if (!known) {
    types_.push_back(type);
    id = types_.size();
  }
  return id;
}

Id Tables::field_id(tree record, tree field) {
  auto entry = field_ids_.find(field);
  if (entry == field_ids_.end()) {
    type_id(record);  // keeps the fields alive
    Id count = 0;
    for (tree member = TYPE_FIELDS(record); member; member = DECL_CHAIN(member))
      if (TREE_CODE(member) == FIELD_DECL) field_ids_[member] = {TYPE_FIELDS(record), ++count};
    entry = field_ids_.find(field);
  }
  if (entry == field_ids_.end() || entry->second.first != TYPE_FIELDS(record)) return 0;
  return entry->second.second;
}

// Follows useless_type_conversion_p: whatever it looks at and Type does not show is in the key.
Id Tables::family(tree type) {
  using namespace pb::Type;
  tree main = TYPE_MAIN_VARIANT(type), identity = nullptr;
  machine_mode mode = TYPE_MODE_RAW(main);
  int detail = 0;
  switch (type_kind(type)) {
    case kVOID:
    case kFUNCTION:
    case kCOMPLEX: return 0;
    case kBOOL:
    case kINT: {
      int64_t usual = int64_t{1} << ceil_log2(CEIL(TYPE_PRECISION(type), BITS_PER_UNIT));
      if (int_size_in_bytes(type) == usual) return 0;
      break;
    }
    case kFLOAT:
      if (mode == TYPE_MODE(float_type_node) || mode == TYPE_MODE(double_type_node)) return 0;
      break;
    case kPOINTER:
      detail = TYPE_ADDR_SPACE(TREE_TYPE(type));
      if (mode == ptr_mode && ADDR_SPACE_GENERIC_P(detail)) return 0;
      break;
    case kVECTOR: detail = VECTOR_BOOLEAN_TYPE_P(type); break;
    case kARRAY:
      if (array_length(main) > 0 && !TYPE_STRING_FLAG(main) && !TYPE_REVERSE_STORAGE_ORDER(main))
        return 0;
      identity = main;
      break;
    case kSTRUCT:
    case kUNION: identity = TYPE_CANONICAL(main) ? TYPE_CANONICAL(main) : main; break;
    case kOTHER: identity = main; break;
  }
  return families_.emplace(std::tuple(identity, mode, detail), families_.size() + 1).first->second;
}

void Tables::describe_fields(Writer& out, tree record) {
  using namespace pb::Field;
  for (tree field = TYPE_FIELDS(record); field; field = DECL_CHAIN(field)) {
    if (TREE_CODE(field) != FIELD_DECL) continue;
    Writer message(out, pb::Type::f_fields);
    put(message, f_name, plain_name(field));
    put(message, f_type, type_id(TREE_TYPE(field)));
    if (int64_t offset = field_bit_offset(field)) message.add_sint64(f_bit_offset, offset);
    if (DECL_BIT_FIELD_TYPE(field) && DECL_SIZE(field) && tree_fits_uhwi_p(DECL_SIZE(field)))
      put(message, f_bit_width, tree_to_uhwi(DECL_SIZE(field)));
    put_annotations(message, f_annotations, field);
    put_declared(message, f_declared, DECL_ATTRIBUTES(field));
  }
}

void Tables::describe_type(Writer& out, tree type) {
  using namespace pb::Type;
  Kind kind = type_kind(type);
  put(out, f_kind, kind);
  put(out, f_flags, type_flags(type));
  put(out, f_name, kind == kOTHER ? get_tree_code_name(TREE_CODE(type)) : scoped_name(type));
  put(out, f_family, family(type));
  put_declared(out, f_declared, TYPE_ATTRIBUTES(type));
  if (is_typedef_decl(TYPE_NAME(type)))
    put_declared(out, f_declared, DECL_ATTRIBUTES(TYPE_NAME(type)));
  if (kind != kFUNCTION && kind != kVOID) {
    if (has_fixed_size(type)) put(out, f_size, tree_to_uhwi(TYPE_SIZE_UNIT(type)));
    put(out, f_align, TYPE_ALIGN_UNIT(type));
  }
  if (kind == kBOOL || kind == kINT || kind == kFLOAT || kind == kPOINTER)
    put(out, f_bits, TYPE_PRECISION(type));
  if (kind == kPOINTER || kind == kARRAY || kind == kFUNCTION || kind == kCOMPLEX ||
      kind == kVECTOR)
    put(out, f_elem, type_id(TREE_TYPE(type)));
  if (kind == kARRAY) put(out, f_length, std::max<int64_t>(array_length(type), 0));
  if (kind == kVECTOR) put(out, f_length, TYPE_VECTOR_SUBPARTS(type).to_constant());
  if (kind == kSTRUCT || kind == kUNION) describe_fields(out, type);
  if (kind == kFUNCTION) {
    Ids params;
    for (tree param = TYPE_ARG_TYPES(type); param && !VOID_TYPE_P(TREE_VALUE(param));
         param = TREE_CHAIN(param))
      params.push_back(type_id(TREE_VALUE(param)));
    put(out, f_params, params);
    describe_calls(out, type);
  }
}

void Tables::describe_types() {
  Writer tables(news_);
  for (; described_ < types_.size(); described_++)
    put_message(tables, pb::Tables::f_types, scratch_,
                [&](Writer& out) { describe_type(out, types_[described_]); });
}

}  // namespace gimbal
