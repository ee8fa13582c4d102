#include "arguments.h"

namespace gimbal {
namespace {

// A path has a byte for each argument. That also bounds the work on a chain such as a << b << c.
constexpr unsigned kDigitBits = 8, kDigits = 8, kMostArguments = 255;

// Both kinds of call have the callee and the arguments in the same operands.
constexpr int kCalleeOperand = 1, kFirstArgument = 3;

tree callee_name(tree call) {
  tree callee = TREE_OPERAND(call, kCalleeOperand);
  if (callee) STRIP_NOPS(callee);
  if (!callee || TREE_CODE(callee) != ADDR_EXPR) return nullptr;
  return DECL_P(TREE_OPERAND(callee, 0)) ? DECL_NAME(TREE_OPERAND(callee, 0)) : nullptr;
}

tree callee_name(gimple* stmt) {
  tree callee = gimple_call_fndecl(stmt);
  return callee ? DECL_NAME(callee) : nullptr;
}

// Follows a call's result up through the calls at its location. It is 0 for the outermost, and for
// a result that is in memory.
uint64_t path_of(gimple* stmt, location_t outer) {
  uint64_t path = 0;
  for (unsigned digits = 0; digits < kDigits;) {
    tree result = gimple_get_lhs(stmt);
    use_operand_p use;
    if (!result || TREE_CODE(result) != SSA_NAME || !single_imm_use(result, &use, &stmt)) break;
    if (gimple_assign_cast_p(stmt) || gimple_assign_ssa_name_copy_p(stmt)) continue;
    if (!is_gimple_call(stmt) || get_pure_location(gimple_location(stmt)) != outer) break;
    for (unsigned i = 0; i < std::min(gimple_call_num_args(stmt), kMostArguments); i++)
      if (gimple_call_arg(stmt, i) == result) path |= uint64_t{i + 1} << kDigitBits * digits;
    digits++;
  }
  return path;
}

}  // namespace

void ArgumentPlaces::note(tree call) {
  if (EXPR_HAS_LOCATION(call)) note_inner(get_pure_location(EXPR_LOCATION(call)), call, 0);
}

void ArgumentPlaces::note_inner(location_t outer, tree call, uint64_t path) {
  if (path >> kDigitBits * (kDigits - 1)) return;
  int count = std::min<int>(TREE_OPERAND_LENGTH(call) - kFirstArgument, kMostArguments);
  for (int i = 0; i < count; i++) {
    tree argument = TREE_OPERAND(call, kFirstArgument + i);
    while (argument && (CONVERT_EXPR_P(argument) || TREE_CODE(argument) == TARGET_EXPR))
      argument = TREE_OPERAND(argument, TREE_CODE(argument) == TARGET_EXPR);
    if (!argument || (TREE_CODE(argument) != CALL_EXPR && TREE_CODE(argument) != AGGR_INIT_EXPR))
      continue;
    if (path == 0) outer_names_.emplace(outer, callee_name(call));
    Inner inner{path << kDigitBits | (i + 1), EXPR_LOCATION(argument)};
    // Each instance of a template comes with the same locations.
    auto& alike = inner_[{outer, callee_name(argument)}];
    if (std::none_of(alike.begin(), alike.end(), [&](auto& it) { return it.path == inner.path; }))
      alike.push_back(inner);
    note_inner(outer, argument, inner.path);
  }
}

const std::vector<ArgumentPlaces::Inner>& ArgumentPlaces::candidates(gimple* stmt) const {
  auto entry = inner_.find({get_pure_location(gimple_location(stmt)), callee_name(stmt)});
  return entry == inner_.end() ? none_ : entry->second;
}

location_t ArgumentPlaces::locate(gimple* stmt) const {
  location_t where = gimple_location(stmt), outer = get_pure_location(where);
  if (!is_gimple_call(stmt)) return where;
  auto& alike = candidates(stmt);
  if (alike.empty()) return where;
  bool like_outer = outer_names_.at(outer) == callee_name(stmt);
  uint64_t path = path_of(stmt, outer);
  for (const Inner& inner : alike)
    if ((inner.path == path || (alike.size() == 1 && !like_outer)) &&
        inner.where > BUILTINS_LOCATION)
      return inner.where;
  // Without its range, so that no fix takes one call for another.
  tree result = gimple_call_lhs(stmt);
  bool is_outer =
      like_outer && path == 0 && !after_ipa() && (!result || is_gimple_reg_type(TREE_TYPE(result)));
  return is_outer ? where : outer;
}

}  // namespace gimbal
