#include "pin_query.h"

#include "model.h"
#include "names.h"
#include "session.h"

namespace gimbal::pin {
namespace {

// Where a declaration is expected, a type stands for one of that type.
tree declared_type(tree node) { return TYPE_P(node) ? node : type_of(node); }

bool is_memory(tree node) {
  return is_place(node) && TREE_CODE(node) != WITH_SIZE_EXPR && TREE_CODE(node) != FIELD_DECL &&
         TREE_CODE(node) != TYPE_DECL;
}

bool may_alias(tree a, tree b, bool by_type) {
  if (!is_memory(a) || !is_memory(b)) return false;
  return !is_ready(cfun) || refs_may_alias_p(a, b, by_type);
}

pt_solution* points_to(tree pointer) {
  bool known = cfun && TREE_CODE(pointer) == SSA_NAME && POINTER_TYPE_P(TREE_TYPE(pointer)) &&
               SSA_NAME_PTR_INFO(pointer);
  return known ? &SSA_NAME_PTR_INFO(pointer)->pt : nullptr;
}

void put_source(Writer& out, tree node) {
  using namespace lk::PinAnswer;
  put(out, f_text, plain_name(node));
  if (TYPE_P(node)) node = TYPE_STUB_DECL(TYPE_MAIN_VARIANT(node));
  if (!node || !DECL_P(node)) return;
  expanded_location place = expand_location(DECL_SOURCE_LOCATION(node));
  if (place.file) put(out, f_file, place.file);
  put(out, f_line, place.line);
  put(out, f_column, place.column);
}

Handles locals_of(function* fn, bool with_initializers, View& view) {
  Handles ids, initializers;
  unsigned i;
  tree var;
  FOR_EACH_LOCAL_DECL (fn, i, var) {
    if (!VAR_P(var) || !DECL_NAME(var)) continue;
    ids.push_back(view.value(var));
    if (with_initializers) initializers.push_back(view.value(DECL_INITIAL(var)));
  }
  ids.insert(ids.end(), initializers.begin(), initializers.end());
  return ids;
}

Handles fields_of(tree type, View& view) {
  while (type && (POINTER_TYPE_P(type) || TREE_CODE(type) == ARRAY_TYPE)) type = TREE_TYPE(type);
  Handles ids;
  if (type && RECORD_OR_UNION_TYPE_P(type))
    for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
      if (TREE_CODE(field) == FIELD_DECL) ids.push_back(view.value(field));
  return ids;
}

std::string compare(const Query& query, tree a, tree b, Writer& out) {
  bool yes;
  if (query.kind == lk::PinQuery::kMAY_ALIAS) {
    yes = may_alias(a, b, query.flag);
  } else if (query.kind == lk::PinQuery::kPOINTS_TO) {
    if (!DECL_P(b)) return no_such("declaration", query.b);
    yes = !points_to(a) || pt_solution_includes(points_to(a), b);
  } else {
    yes = !points_to(a) || !points_to(b) || pt_solutions_intersect(points_to(a), points_to(b));
  }
  put(out, lk::PinAnswer::f_number, yes);
  return {};
}

}  // namespace

std::string no_such(const char* what, Handle id) {
  return std::string("there is no ") + what + " with the id " + std::to_string(id);
}

Query read_query(Reader in) {
  using namespace lk::PinQuery;
  Query query;
  while (in.next()) switch (in.tag()) {
      case f_kind: query.kind = in.get_uint32(); break;
      case f_a: query.a = in.get_uint64(); break;
      case f_b: query.b = in.get_uint64(); break;
      case f_flag: query.flag = in.get_bool(); break;
      case f_afresh: query.afresh = in.get_bool(); break;
      case f_text: query.text = in.get_bytes(); break;
      case f_printed: query.printed = in.get_bytes(); break;
      case f_values:
      case f_types: {
        Handles& list = in.tag() == f_values ? query.values : query.types;
        for (Handle id : in.get_packed_uint64()) list.push_back(id);
        break;
      }
      default: in.skip();
    }
  return query;
}

std::string inspect(const Query& query, Registry& registry, View& view, Writer& out) {
  using namespace lk::PinQuery;
  using lk::PinAnswer::f_ids;
  switch (query.kind) {
    case kLOCALS: {
      tree decl = registry.find_tree(Registry::kFunction, query.a);
      if (!decl || !DECL_STRUCT_FUNCTION(decl)) return no_such("function", query.a);
      put_handles(out, f_ids, locals_of(DECL_STRUCT_FUNCTION(decl), query.flag, view));
      return {};
    }
    case kFIELD_TYPES: {
      tree record = registry.find_tree(Registry::kType, query.a);
      if (!record || TREE_CODE(record) != RECORD_TYPE) return no_such("record", query.a);
      Handles types;
      for (tree field = TYPE_FIELDS(record); field; field = DECL_CHAIN(field))
        if (TREE_CODE(field) == FIELD_DECL) types.push_back(view.type(TREE_TYPE(field)));
      put_handles(out, f_ids, types);
      return {};
    }
    case kDEBUG_STMT: {
      void* stmt = registry.find(Registry::kStmt, query.a);
      if (!stmt) return no_such("statement", query.a);
      debug_gimple_stmt(static_cast<gimple*>(stmt));
      return {};
    }
    case kDEBUG_BLOCK: {
      auto bb = static_cast<basic_block>(registry.find(Registry::kBlock, query.a));
      tree decl = registry.find_tree(Registry::kFunction, query.b);
      if (!bb || !decl) return no_such("block", query.a);
      InFunction scope(DECL_STRUCT_FUNCTION(decl));
      debug_bb(bb);
      return {};
    }
  }
  tree node = registry.find_tree(Registry::kValue, query.a);
  if (!node) return no_such("value", query.a);
  switch (query.kind) {
    case kDESCRIBE:
      view.value(node);
      put(out, lk::PinAnswer::f_number, view.type(declared_type(node)));
      return {};
    case kFIELDS: put_handles(out, f_ids, fields_of(declared_type(node), view)); return {};
    case kSOURCE:
      if (!DECL_P(node) && !TYPE_P(node)) return no_such("declaration", query.a);
      put_source(out, node);
      return {};
    case kTYPE_BITS:
      if (tree type = declared_type(node); type && tree_fits_uhwi_p(TYPE_SIZE(type)))
        put(out, lk::PinAnswer::f_number, tree_to_uhwi(TYPE_SIZE(type)));
      return {};
    case kDEBUG_VALUE: debug_tree(node); return {};
  }
  tree other = registry.find_tree(Registry::kValue, query.b);
  return other ? compare(query, node, other, out) : no_such("value", query.b);
}

}  // namespace gimbal::pin
