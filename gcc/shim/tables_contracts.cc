// What the attributes of a function's type say about calls to it.
#include "names.h"
#include "tables.h"

namespace gimbal {
namespace {

void put_contracts(Writer& out, tree type) {
  using namespace pb::Contract;
  rdwr_map accesses;
  init_attr_rdwr_indices(&accesses, TYPE_ATTRIBUTES(type));
  bitmap nonnull = get_nonnull_args(type);  // empty for all pointers
  if (!nonnull && accesses.is_empty()) return;
  std::string scratch;
  unsigned i = 0;
  for (tree param = TYPE_ARG_TYPES(type); param && !VOID_TYPE_P(TREE_VALUE(param));
       param = TREE_CHAIN(param), i++)
    put_message(out, pb::Type::f_contracts, scratch, [&](Writer& contract) {
      if (!POINTER_TYPE_P(TREE_VALUE(param))) return;
      put(contract, f_nonnull, nonnull && (bitmap_empty_p(nonnull) || bitmap_bit_p(nonnull, i)));
      const attr_access* access = accesses.get(i);
      if (!access) return;
      put(contract, f_reads, access->mode == access_read_only || access->mode == access_read_write);
      put(contract, f_writes,
          access->mode == access_write_only || access->mode == access_read_write);
      // A plain `int a[n]` or `int a[4]` promises nothing.
      bool binding = access->mode != access_deferred || access->static_p;
      if (binding && access->sizarg != UINT_MAX) put(contract, f_count_param, access->sizarg + 1);
      if (access->static_p && access->minsize != HOST_WIDE_INT_M1U)
        put(contract, f_min_count, access->minsize);
    });
  BITMAP_FREE(nonnull);
}

Ids numbers_in(tree attribute) {
  Ids numbers;
  for (tree arg = attribute ? TREE_VALUE(attribute) : nullptr; arg; arg = TREE_CHAIN(arg))
    if (tree_fits_uhwi_p(TREE_VALUE(arg))) numbers.push_back(tree_to_uhwi(TREE_VALUE(arg)));
  return numbers;
}

std::string convention(tree type) {
  // The target knows which attributes only restate its default.
  if (targetm.comp_type_attributes(type, TREE_TYPE(builtin_decl_explicit(BUILT_IN_UNREACHABLE))))
    return {};
  std::vector<std::string> words;
  for (tree attribute = TYPE_ATTRIBUTES(type); attribute; attribute = TREE_CHAIN(attribute)) {
    const attribute_spec* spec = lookup_attribute_spec(get_attribute_name(attribute));
    if (!spec || !spec->affects_type_identity) continue;
    words.emplace_back(spec->name);
    for (Id number : numbers_in(attribute)) words.back() += "(" + std::to_string(number) + ")";
  }
  std::sort(words.begin(), words.end());
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : " ") + word;
  return text;
}

}  // namespace

void describe_calls(Writer& out, tree type) {
  if (!TYPE_ATTRIBUTES(type) && TREE_CODE(type) != METHOD_TYPE) return;
  put_contracts(out, type);
  put(out, pb::Type::f_alloc_size,
      numbers_in(lookup_attribute("alloc_size", TYPE_ATTRIBUTES(type))));
  put(out, pb::Type::f_convention, convention(type));
}

}  // namespace gimbal
