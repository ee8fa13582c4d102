#include "arguments.h"

namespace gimbal {
namespace {

// Each call of a chain such as a << b << c is an argument of the next.
constexpr int kDeepest = 8;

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

}  // namespace

void ArgumentPlaces::note(tree call) {
  if (EXPR_HAS_LOCATION(call)) note_inner(get_pure_location(EXPR_LOCATION(call)), call, 0);
}

void ArgumentPlaces::note_inner(location_t outer, tree call, int depth) {
  for (int i = kFirstArgument; i < TREE_OPERAND_LENGTH(call); i++) {
    tree argument = TREE_OPERAND(call, i);
    if (!argument || !EXPR_P(argument)) continue;
    if (depth == 0) outer_.emplace(outer, callee_name(call));
    while (argument && (CONVERT_EXPR_P(argument) || TREE_CODE(argument) == TARGET_EXPR))
      argument = TREE_OPERAND(argument, TREE_CODE(argument) == TARGET_EXPR);
    if (!argument || (TREE_CODE(argument) != CALL_EXPR && TREE_CODE(argument) != AGGR_INIT_EXPR))
      continue;
    // Each instance of a template comes with the same locations.
    auto& places = inner_[{outer, callee_name(argument)}];
    if (std::find(places.begin(), places.end(), EXPR_LOCATION(argument)) == places.end())
      places.push_back(EXPR_LOCATION(argument));
    if (depth < kDeepest) note_inner(outer, argument, depth + 1);
  }
}

const std::vector<location_t>& ArgumentPlaces::candidates(gimple* stmt) const {
  auto entry = inner_.find({get_pure_location(gimple_location(stmt)), callee_name(stmt)});
  return entry == inner_.end() ? none_ : entry->second;
}

location_t ArgumentPlaces::locate(gimple* stmt) const {
  location_t where = gimple_location(stmt);
  auto outer = outer_.find(get_pure_location(where));
  if (outer == outer_.end()) return where;
  if (!is_gimple_call(stmt)) return outer->first;
  auto& places = candidates(stmt);
  if (callee_name(stmt) == outer->second) return places.empty() ? where : outer->first;
  return places.size() == 1 && places[0] > BUILTINS_LOCATION ? places[0] : outer->first;
}

}  // namespace gimbal
