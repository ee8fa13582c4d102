#include "folded_calls.h"

namespace gimbal {
namespace {

// GCC folds a builtin, and drops a call without side effects whose result is not used.
bool may_be_folded(tree callee) {
  return DECL_NAME(callee) && (fndecl_built_in_p(callee, BUILT_IN_NORMAL) ||
                               TREE_READONLY(callee) || DECL_PURE_P(callee));
}

// The C parser itself folds only what computes a value, and free(NULL).
bool may_be_evaluated(tree decl) {
  return fndecl_built_in_p(decl, BUILT_IN_NORMAL) &&
         (TREE_READONLY(decl) || DECL_PURE_P(decl) || FLOAT_TYPE_P(TREE_TYPE(TREE_TYPE(decl))) ||
          fndecl_built_in_p(decl, BUILT_IN_FREE));
}

// By name, since C++ replaces a declaration in a block by another one.
auto call_key(tree callee, location_t where) {
  return std::pair(DECL_NAME(callee), get_pure_location(where));
}

}  // namespace

struct FoldedCalls::Walk {
  FoldedCalls& all;
  hash_set<tree>& seen;  // the functions that are named too
  tree function;
  bool dead = false;

  void over(tree& node) { walk_tree(&node, visit, this, &seen); }

  void over_arm(tree& arm, bool taken) { Walk{all, seen, function, dead || !taken}.over(arm); }

  static tree visit(tree* slot, int* descend, void* data) {
    Walk& walk = *static_cast<Walk*>(data);
    tree node = *slot;
    switch (TREE_CODE(node)) {
      case AGGR_INIT_EXPR: walk.all.arguments.note(node); break;
      case CALL_EXPR:
        walk.all.arguments.note(node);
        if (tree callee = get_callee_fndecl(node);
            callee && !walk.dead && EXPR_HAS_LOCATION(node) && may_be_folded(callee))
          walk.all.calls_[DECL_UID(walk.function)].push_back({callee, EXPR_LOCATION(node)});
        break;
      case COND_EXPR:
      case IF_STMT:
        if (tree test = TREE_OPERAND(node, 0)) {
          test = tree_strip_any_location_wrapper(test);
          if (TREE_CODE(test) != INTEGER_CST) break;
          walk.over_arm(TREE_OPERAND(node, 1), !integer_zerop(test));
          walk.over_arm(TREE_OPERAND(node, 2), integer_zerop(test));
          *descend = false;
        }
        break;
      case DECL_EXPR:
        // C tells of a nested function only as part of the outermost one.
        if (tree decl = DECL_EXPR_DECL(node);
            TREE_CODE(decl) == FUNCTION_DECL && decl_function_context(decl) == walk.function)
          Walk{walk.all, walk.seen, decl}.over(DECL_SAVED_TREE(decl));
        break;
      case SIZEOF_EXPR:
      case ALIGNOF_EXPR:
      case NOEXCEPT_EXPR:
      case STATIC_ASSERT: *descend = false; break;
      default: *descend = !TYPE_P(node);
    }
    return nullptr;
  }
};

void FoldedCalls::declared(tree decl) {
  if (TREE_CODE(decl) == FUNCTION_DECL && may_be_evaluated(decl) && lang_GNU_C() &&
      known_.insert(decl).second)
    watched_.push_back({decl});
}

// When C has folded strlen("abc") or abs(n), all that is left is the mark that the name was used.
// So those marks are taken off for the length of each body, and end_body puts them back.
void FoldedCalls::start_body(tree function) {
  if (watched_.empty() || decl_function_context(function)) return;
  for (Watched& name : watched_) {
    name.was_used |= TREE_USED(name.decl);
    TREE_USED(name.decl) = false;
  }
}

void FoldedCalls::end_body(tree function) {
  // The variants of a C++ constructor are copies of a body that has been folded.
  if (DECL_ABSTRACT_ORIGIN(function)) return;
  hash_set<tree> seen;
  Walk{*this, seen, function}.over(DECL_SAVED_TREE(function));
  for (Watched& name : watched_) {
    if (TREE_USED(name.decl) && name.decl != function && !seen.contains(name.decl))
      calls_[DECL_UID(function)].push_back({name.decl, UNKNOWN_LOCATION});
    TREE_USED(name.decl) |= name.was_used;
  }
}

// A statement counts wherever it is, since OpenMP moves code into functions of its own.
void FoldedCalls::keep_only_folded() {
  if (calls_.empty()) return;
  std::vector<std::pair<tree, location_t>> kept;
  cgraph_node* node;
  FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node)
    for (cgraph_edge* call = node->callees; call; call = call->next_callee)
      if (tree callee = call->call_stmt ? gimple_call_fndecl(call->call_stmt) : nullptr) {
        kept.push_back(call_key(callee, gimple_location(call->call_stmt)));
        for (auto& inner : arguments.candidates(call->call_stmt))
          kept.push_back(call_key(callee, inner.where));
      }
  std::sort(kept.begin(), kept.end());
  auto is_kept = [&](const FoldedCall& call) {
    return call.where != UNKNOWN_LOCATION &&
           std::binary_search(kept.begin(), kept.end(), call_key(call.callee, call.where));
  };
  for (auto& [function, calls] : calls_)
    calls.erase(std::remove_if(calls.begin(), calls.end(), is_kept), calls.end());
}

const std::vector<FoldedCall>& FoldedCalls::of(tree function) const {
  // What GCC or a pass has cloned is still there to be seen itself, but a constructor is not.
  if (DECL_CXX_CONSTRUCTOR_P(function) || DECL_CXX_DESTRUCTOR_P(function))
    function = DECL_ORIGIN(function);
  auto entry = calls_.find(DECL_UID(function));
  return entry == calls_.end() ? none_ : entry->second;
}

void FoldedCalls::mark() const {
  for (const Watched& name : watched_) keep_alive(name.decl);
  for (auto& [function, calls] : calls_)
    for (const FoldedCall& call : calls) keep_alive(call.callee);
}

}  // namespace gimbal
