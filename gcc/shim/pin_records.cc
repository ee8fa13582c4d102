// Records that a PIN server builds. These edits cannot wait for a patch, since the server reads the
// layout back; so they may touch only what the server has made, which no code refers to.
#include "pin_query.h"

namespace gimbal::pin {
namespace {

bool is_field(tree node) { return TREE_CODE(node) == FIELD_DECL; }

bool chain_holds(tree first, tree field) {
  for (; first; first = DECL_CHAIN(first))
    if (first == field) return true;
  return false;
}

std::string lay_out(unsigned kind, tree decl, const Registry& registry) {
  tree type = type_of(decl);
  if (!type) return "it has no type yet";
  if (!registry.is_made(decl)) return COMPLETE_TYPE_P(type) ? "" : "its type is incomplete";
  if (kind == lk::PinQuery::kLAY_OUT_DECL) {
    if (!COMPLETE_TYPE_P(type)) return "its type has not been laid out";
    layout_decl(decl, 0);
  } else if (!COMPLETE_TYPE_P(type)) {
    if (is_field(decl)) return "its type is incomplete";
    for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field)) {
      tree of = TREE_TYPE(field);
      if (!of || (!COMPLETE_TYPE_P(of) && TREE_CODE(of) != ARRAY_TYPE))
        return "one of its fields has no type, or an incomplete one";
    }
    for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
      DECL_CONTEXT(field) = type;
    layout_type(type);
  }
  return {};
}

std::string link_fields(unsigned kind, tree to, tree field, const Registry& registry) {
  if (!is_field(field) || !registry.is_made(field))
    return "only a field from MakeNode can be put into a record";
  if (kind == lk::PinQuery::kSET_FIELDS) {
    if (is_field(to)) return "only a record from BuildDecl can be given fields";
    TYPE_FIELDS(TREE_TYPE(to)) = field;
  } else {
    if (chain_holds(field, to)) return "the chain of fields would be a cycle";
    DECL_CHAIN(to) = field;
  }
  return {};
}

void copy_property(unsigned kind, tree to, tree from) {
  using namespace lk::PinQuery;
  switch (kind) {
    case kCOPY_NAME: DECL_NAME(to) = DECL_NAME(from); break;
    case kCOPY_TYPE: TREE_TYPE(to) = TREE_TYPE(from); break;
    case kCOPY_LOCATION: DECL_SOURCE_LOCATION(to) = DECL_SOURCE_LOCATION(from); break;
    case kCOPY_ALIGN: SET_DECL_ALIGN(to, DECL_ALIGN(from)); break;
    case kCOPY_USER_ALIGN: DECL_USER_ALIGN(to) = DECL_USER_ALIGN(from); break;
    case kCOPY_ADDRESSABLE: TREE_ADDRESSABLE(to) = TREE_ADDRESSABLE(from); break;
    case kCOPY_NONADDRESSABLE: DECL_NONADDRESSABLE_P(to) = !TREE_ADDRESSABLE(from); break;
    case kCOPY_VOLATILE: TREE_THIS_VOLATILE(to) = TREE_THIS_VOLATILE(from); break;
    case kSET_CONTEXT: DECL_CONTEXT(to) = TREE_TYPE(from); break;
  }
}

std::string change(const Query& query, tree to, const Registry& registry) {
  using namespace lk::PinQuery;
  if (query.kind == kLAY_OUT_TYPE || query.kind == kLAY_OUT_DECL)
    return lay_out(query.kind, to, registry);
  tree from = registry.find_tree(Registry::kValue, query.b);
  if (!from || !DECL_P(from)) return no_such("declaration", query.b);
  if (!registry.is_made(to) || (!is_field(to) && query.kind != kSET_FIELDS))
    return "only what MakeNode or BuildDecl has made can be changed, since code relies on the rest";
  if (query.kind == kSET_CHAIN || query.kind == kSET_FIELDS)
    return link_fields(query.kind, to, from, registry);
  copy_property(query.kind, to, from);
  return {};
}

tree make_record(const std::string& name) {
  tree record = make_node(RECORD_TYPE);
  return TYPE_NAME(record) =
             build_decl(UNKNOWN_LOCATION, TYPE_DECL, get_identifier(name.c_str()), record);
}

}  // namespace

std::string build_record(const Query& query, Registry& registry, View& view, Writer& out) {
  tree decl;
  if (query.kind == lk::PinQuery::kMAKE_FIELD) {
    decl = registry.adopt(make_node(FIELD_DECL));
  } else if (query.kind == lk::PinQuery::kMAKE_RECORD) {
    decl = registry.adopt(make_record(query.text));
  } else {
    decl = registry.find_tree(Registry::kValue, query.a);
    if (!decl || !DECL_P(decl)) return no_such("declaration", query.a);
    if (std::string refusal = change(query, decl, registry); !refusal.empty()) return refusal;
    view.forget();
  }
  put(out, lk::PinAnswer::f_number, view.value(decl));
  return {};
}

}  // namespace gimbal::pin
