// C++ has a mangler, but C has none, and it would put noexcept into a function's type. So only the
// names of classes and enumerations come from there.
#include "mangle.h"

#include "names.h"

// Only the C++ compiler has this.
const char* mangle_type_string(tree) __attribute__((weak, visibility("default")));

namespace gimbal {
namespace {

constexpr std::pair<std::string_view, std::string_view> kBuiltinTypes[] = {
    {"void", "v"},          {"_Bool", "b"},
    {"bool", "b"},          {"char", "c"},
    {"signed char", "a"},   {"unsigned char", "h"},
    {"short int", "s"},     {"short unsigned int", "t"},
    {"int", "i"},           {"unsigned int", "j"},
    {"long int", "l"},      {"long unsigned int", "m"},
    {"long long int", "x"}, {"long long unsigned int", "y"},
    {"__int128", "n"},      {"__int128 unsigned", "o"},
    {"float", "f"},         {"double", "d"},
    {"long double", "e"},   {"wchar_t", "w"},
    {"char8_t", "Du"},      {"char16_t", "Ds"},
    {"char32_t", "Di"},     {"sizetype", "m"},
};

std::string source_name_of(std::string_view name) {
  return std::to_string(name.size()) + std::string(name);
}

bool is_tagged(tree type) {
  return RECORD_OR_UNION_TYPE_P(type) || TREE_CODE(type) == ENUMERAL_TYPE;
}

std::string builtin_name(tree type) {
  // A typedef with an attribute such as may_alias is a type of its own.
  if (TYPE_CANONICAL(type)) type = TYPE_MAIN_VARIANT(TYPE_CANONICAL(type));
  if (const char* own = targetm.mangle_type(type)) return own;
  if (TREE_CODE(type) == NULLPTR_TYPE) return "Dn";
  std::string_view name = plain_name(type);
  for (auto [known, code] : kBuiltinTypes)
    if (name == known) return std::string(code);
  if (name.substr(0, 6) == "_Float")
    return "DF" + std::string(name.substr(6)) + (name.back() == 'x' ? "" : "_");
  std::string bits = std::to_string(INTEGRAL_TYPE_P(type) ? TYPE_PRECISION(type) : 0);
  if (name.empty() && INTEGRAL_TYPE_P(type))
    return (TYPE_UNSIGNED(type) ? "DU" : "DB") + bits + "_";
  return "u" + source_name_of(name.empty() ? get_tree_code_name(TREE_CODE(type)) : name);
}

// C++ numbers the types without any name through the unit, as in 8._anon_6.
std::string without_numbers(std::string name) {
  constexpr std::string_view prefix = "._anon_";
  for (size_t at = 0; (at = name.find(prefix, at + 1)) != name.npos;)
    for (size_t length = prefix.size() + 1; length < prefix.size() + 10; length++) {
      std::string count = std::to_string(length);
      if (at < count.size() || name.compare(at - count.size(), count.size(), count)) continue;
      name.replace(at - count.size(), count.size() + length, "Ut_");
      break;
    }
  return name;
}

std::string tag_name(tree type) {
  if (mangle_type_string && !variably_modified_type_p(type, nullptr))
    return without_numbers(mangle_type_string(type));
  if (!plain_name(type).empty()) return source_name_of(plain_name(type));
  // As in C++, a struct without a tag goes by the typedef that it was declared in.
  tree first = nullptr;
  for (tree variant = type; variant; variant = TYPE_NEXT_VARIANT(variant))
    if (tree name = TYPE_NAME(variant);
        name && TREE_CODE(name) == TYPE_DECL && (!first || DECL_UID(name) < DECL_UID(first)))
      first = name;
  return first ? source_name_of(plain_name(first)) : "Ut_";
}

// The parts of a name such as N3net6socketE, or none if it is not only a list of identifiers.
std::vector<std::string> scopes_in(std::string_view name) {
  std::vector<std::string> parts;
  if (name.size() < 2 || name.front() != 'N' || name.back() != 'E') return {};
  for (name = name.substr(1, name.size() - 2); !name.empty();) {
    size_t digits = name.find_first_not_of("0123456789");
    if (digits == 0 || digits == name.npos) return {};
    parts.emplace_back(name.substr(0, digits + atoi(name.data())));
    name.remove_prefix(parts.back().size());
  }
  return parts;
}

// The ABI has a part that has come before written as S_, S0_, S1_ and so on.
class Mangler {
 public:
  explicit Mangler(bool abbreviates) : abbreviates_(abbreviates) {}

  std::string type(tree node) {
    tree main = TYPE_MAIN_VARIANT(node);
    bool takes_qualifiers = !FUNC_OR_METHOD_TYPE_P(node) && TREE_CODE(node) != ARRAY_TYPE;
    std::string prefix = takes_qualifiers ? qualifiers(node) : "";
    if (!prefix.empty()) return part(node, [&] { return prefix + type(main); });
    if (is_tagged(main)) return tagged(main);
    switch (TREE_CODE(node)) {
      case POINTER_TYPE: return around(node, "P");
      case REFERENCE_TYPE: return around(node, TYPE_REF_IS_RVALUE(node) ? "O" : "R");
      case COMPLEX_TYPE: return around(node, "C");
      case ARRAY_TYPE: return around(node, "A" + length(node) + "_");
      case VECTOR_TYPE: return around(node, "Dv" + length(node) + "_");
      case OFFSET_TYPE: return part(node, [&] { return member(node); });
      case FUNCTION_TYPE:
      case METHOD_TYPE: return part(node, [&] { return function(node); });
      default: return builtin_name(main);
    }
  }

 private:
  static std::string qualifiers(tree node) {
    return std::string(TYPE_ATOMIC(node) ? "U7_Atomic" : "") + (TYPE_RESTRICT(node) ? "r" : "") +
           (TYPE_VOLATILE(node) ? "V" : "") + (TYPE_READONLY(node) ? "K" : "");
  }

  static std::string length(tree node) {
    if (VECTOR_TYPE_P(node))
      return std::to_string(constant_lower_bound(TYPE_VECTOR_SUBPARTS(node)));
    tree last = TYPE_DOMAIN(node) ? TYPE_MAX_VALUE(TYPE_DOMAIN(node)) : nullptr;
    // C does not tell a length of zero from none.
    bool known = last && TREE_CODE(last) == INTEGER_CST && !integer_all_onesp(last);
    return known ? std::to_string(TREE_INT_CST_LOW(last) + 1) : "";
  }

  std::string around(tree node, const std::string& prefix) {
    return part(node, [&] { return prefix + type(TREE_TYPE(node)); });
  }

  std::string member(tree node) {
    std::string text = "M" + type(TYPE_OFFSET_BASETYPE(node));
    return text + type(TREE_TYPE(node));
  }

  std::string function(tree node) {
    tree param = TYPE_ARG_TYPES(node);
    std::string text;
    if (TREE_CODE(node) == METHOD_TYPE) {
      text = qualifiers(TREE_TYPE(TREE_VALUE(param)));
      param = TREE_CHAIN(param);
    }
    text += "F" + type(TYPE_MAIN_VARIANT(TREE_TYPE(node)));
    if (param && VOID_TYPE_P(TREE_VALUE(param))) text += "v";
    for (; param && !VOID_TYPE_P(TREE_VALUE(param)); param = TREE_CHAIN(param))
      text += type(TYPE_MAIN_VARIANT(TREE_VALUE(param)));
    // In C++, f(...) looks like C's f().
    bool variadic = stdarg_p(node) || (!prototype_p(node) && mangle_type_string);
    return text + (variadic ? "zE" : "E");
  }

  std::string tagged(tree node) {
    std::string name = tag_name(node);
    std::vector<std::string> scopes = scopes_in(name);
    if (scopes.empty()) return abbreviated(name, [&] { return name; });
    std::string key, text;
    bool whole = false;
    for (const std::string& scope : scopes) {
      text = abbreviated(key += scope, [&] { return text + scope; });
      whole = text.back() == '_' && text.front() == 'S' && text.find('_') == text.size() - 1;
    }
    return whole ? text : "N" + text + "E";
  }

  template <typename Spell>
  std::string part(tree node, Spell spell) {
    return abbreviates_ ? abbreviated(Mangler(false).type(node), spell) : spell();
  }

  template <typename Spell>
  std::string abbreviated(const std::string& key, Spell spell) {
    size_t index = std::find(seen_.begin(), seen_.end(), key) - seen_.begin();
    if (index == seen_.size()) {
      std::string text = spell();
      if (abbreviates_) seen_.push_back(key);
      return text;
    }
    std::string digits;
    for (size_t n = index - 1; index > 0 && (digits.empty() || n > 0); n /= 36)
      digits.insert(0, 1, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[n % 36]);
    return "S" + digits + "_";
  }

  bool abbreviates_;
  std::vector<std::string> seen_;
};

}  // namespace

std::string MangledNames::of(tree type) const {
  if (auto known = remembered_.find(type); known != remembered_.end()) return known->second;
  bool is_number =
      (INTEGRAL_TYPE_P(type) || SCALAR_FLOAT_TYPE_P(type) || VOID_TYPE_P(type)) && !is_tagged(type);
  if (in_lto_p || (flag_generate_lto && !is_number)) return {};
  return Mangler(true).type(type);
}

void MangledNames::remember() {
  auto note = [&](tree type) {
    if (type && !remembered_.count(type)) remembered_[type] = Mangler(true).type(type);
  };
  cgraph_node* node;
  FOR_EACH_FUNCTION (node) {
    note(TREE_TYPE(node->decl));
    for (cgraph_edge* first : {node->callees, node->indirect_calls})
      for (cgraph_edge* call = first; call; call = call->next_callee)
        if (call->call_stmt) note(gimple_call_fntype(call->call_stmt));
  }
}

void MangledNames::mark() const {
  for (auto& [type, name] : remembered_) keep_alive(type);
}

}  // namespace gimbal
