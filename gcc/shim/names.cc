#include "names.h"

namespace gimbal {
namespace {

tree enclosing_scope(tree node) {
  if (TYPE_P(node)) {
    tree name = TYPE_NAME(node);
    return name && DECL_P(name) ? DECL_CONTEXT(name) : TYPE_CONTEXT(node);
  }
  // LTO drops the class of a method from its context, but not from its type.
  tree scope = DECL_CONTEXT(node);
  if (TREE_CODE(node) == FUNCTION_DECL && TREE_CODE(TREE_TYPE(node)) == METHOD_TYPE &&
      !(scope && TYPE_P(scope)))
    return TYPE_METHOD_BASETYPE(TREE_TYPE(node));
  return scope;
}

std::string own_name(tree node) {
  if (TREE_CODE(node) == FUNCTION_DECL) {
    tree scope = enclosing_scope(node);
    if (scope && DECL_CXX_CONSTRUCTOR_P(node)) return std::string(plain_name(scope));
    if (scope && DECL_CXX_DESTRUCTOR_P(node)) return "~" + std::string(plain_name(scope));
    if (plain_name(node) == "__conv_op ")
      return "operator " + std::string(plain_name(TREE_TYPE(TREE_TYPE(node))));
  }
  return std::string(plain_name(node));
}

}  // namespace

std::string_view plain_name(tree node) {
  if (node && TYPE_P(node)) node = TYPE_NAME(node);
  if (node && TREE_CODE(node) == SSA_NAME) node = SSA_NAME_IDENTIFIER(node);
  if (node && DECL_P(node)) node = DECL_NAME(node);
  if (!node || TREE_CODE(node) != IDENTIFIER_NODE || IDENTIFIER_ANON_P(node)) return {};
  return {IDENTIFIER_POINTER(node), IDENTIFIER_LENGTH(node)};
}

std::string scoped_name(tree node) {
  if (TREE_CODE(node) == FUNCTION_DECL) node = DECL_ORIGIN(node);  // a clone goes by its source
  std::string name = own_name(node);
  if (name.empty()) return name;
  for (tree scope = enclosing_scope(node);
       scope && (TYPE_P(scope) || TREE_CODE(scope) == NAMESPACE_DECL);
       scope = enclosing_scope(scope)) {
    std::string_view part = plain_name(scope);
    if (!part.empty() && part != "::") name.insert(0, "::").insert(0, part);
  }
  return name;
}

std::string_view symbol_name(tree decl) {
  if (!DECL_ASSEMBLER_NAME_SET_P(decl)) return {};
  const char* name = IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME_RAW(decl));
  return name + (name[0] == '*');
}

}  // namespace gimbal
