#include "attributes.h"

#include "names.h"

namespace gimbal {
namespace {

tree check_annotation(tree*, tree name, tree args, int, bool* drop) {
  for (; args; args = TREE_CHAIN(args))
    if (TREE_CODE(TREE_VALUE(args)) != STRING_CST) {
      error("%qE attribute takes string literals", name);
      *drop = true;
    }
  return nullptr;
}

// Its address tells a declared attribute from GCC's own.
tree accept_declared(tree*, tree, tree, int, bool*) { return nullptr; }

std::string argument_text(tree arg) {
  arg = tree_strip_any_location_wrapper(arg);
  if (TREE_CODE(arg) == CONST_DECL && DECL_INITIAL(arg)) arg = DECL_INITIAL(arg);
  STRIP_NOPS(arg);
  if (TREE_CODE(arg) == ADDR_EXPR) arg = TREE_OPERAND(arg, 0);
  if (TREE_CODE(arg) == STRING_CST) return TREE_STRING_POINTER(arg);
  if (tree_fits_shwi_p(arg)) return std::to_string(tree_to_shwi(arg));
  if (tree_fits_uhwi_p(arg)) return std::to_string(tree_to_uhwi(arg));
  return DECL_P(arg) ? scoped_name(arg) : "";
}

}  // namespace

void register_attributes(std::string_view digest) {
  static const attribute_spec own = {"gimbal",         1,      -1, true, false, false, false,
                                     check_annotation, nullptr};
  register_attribute(&own);
  for (size_t at = 0; (at = digest.find("+@", at)) != digest.npos;) {
    at += 2;
    std::string name(digest.substr(at, digest.find('+', at) - at));
    if (lookup_attribute_spec(get_identifier(name.c_str()))) continue;
    register_attribute(new attribute_spec{xstrdup(name.c_str()), 0, -1, false, false, false, false,
                                          accept_declared, nullptr});
  }
}

void put_attribute_names(Writer& out, unsigned field, tree attributes) {
  for (; attributes; attributes = TREE_CHAIN(attributes))
    put(out, field, plain_name(get_attribute_name(attributes)));
}

void put_annotations(Writer& out, unsigned field, tree decl) {
  for (tree attribute = lookup_attribute("gimbal", DECL_ATTRIBUTES(decl)); attribute;
       attribute = lookup_attribute("gimbal", TREE_CHAIN(attribute)))
    for (tree arg = TREE_VALUE(attribute); arg; arg = TREE_CHAIN(arg))
      if (TREE_CODE(TREE_VALUE(arg)) == STRING_CST)
        out.add_string(field, TREE_STRING_POINTER(TREE_VALUE(arg)));
}

void put_declared(Writer& out, unsigned field, tree attributes) {
  if (!attributes) return;
  put_declared(out, field, TREE_CHAIN(attributes));  // GCC lists the last one first
  const attribute_spec* spec = lookup_attribute_spec(get_attribute_name(attributes));
  if (!spec || spec->handler != accept_declared) return;
  Writer message(out, field);
  put(message, pb::Attribute::f_name, spec->name);
  for (tree arg = TREE_VALUE(attributes); arg; arg = TREE_CHAIN(arg))
    message.add_bytes(pb::Attribute::f_args, argument_text(TREE_VALUE(arg)));
}

}  // namespace gimbal
