// GCC's inliner goes by the cost of a call and by the number of callers, and a clone has less of
// both. This keeps its decisions near to those that it would have made of the original.
#include "clone.h"

namespace gimbal {
namespace {

// The bytes of local arrays and structs from which a caller's frame grows noticeably.
constexpr unsigned HOST_WIDE_INT kLargeFrame = 64;

function* inlinable_callee(gimple* stmt) {
  tree callee = is_gimple_call(stmt) ? gimple_call_fndecl(stmt) : nullptr;
  function* body = callee && !DECL_UNINLINABLE(callee) ? DECL_STRUCT_FUNCTION(callee) : nullptr;
  return body && body->cfg ? body : nullptr;
}

// A function's size with all that could be inlined into it, counted only until it passes `limit`.
int inlined_size(function* fn, int limit) {
  int size = 1;
  basic_block bb;
  FOR_EACH_BB_FN (bb, fn)
    for (auto at = gsi_start_bb(bb); !gsi_end_p(at); gsi_next(&at)) {
      if (size > limit) return size;
      function* callee = inlinable_callee(gsi_stmt(at));
      size += callee ? inlined_size(callee, limit - size)
                     : estimate_num_insns(gsi_stmt(at), &eni_size_weights);
    }
  return size;
}

bool has_large_frame(function* fn) {
  unsigned HOST_WIDE_INT bytes = 0;
  for (tree local : fn->local_decls)
    if (VAR_P(local) && !is_global_var(local) && AGGREGATE_TYPE_P(TREE_TYPE(local)) &&
        tree_fits_uhwi_p(DECL_SIZE_UNIT(local)))
      bytes += std::min(tree_to_uhwi(DECL_SIZE_UNIT(local)), kLargeFrame);
  return bytes >= kLargeFrame;
}

}  // namespace

bool has_several_calls(tree decl) {
  cgraph_edge* first = cgraph_node::get(decl)->callers;
  return first && first->next_caller;
}

void match_inlining(tree origin, bool had_several_calls) {
  tree decl = cfun->decl;
  if (!optimize || flag_no_inline || DECL_UNINLINABLE(decl) || DECL_DISREGARD_INLINE_LIMITS(decl))
    return;
  if (has_large_frame(cfun)) {
    // GCC inlines a function that has one call, and -Wframe-larger-than would show that.
    if (had_several_calls && !has_several_calls(decl) && !DECL_DECLARED_INLINE_P(decl))
      DECL_UNINLINABLE(decl) = true;
    return;
  }
  // Code may count on the inlining of a small function, so that what it returns folds.
  if (!flag_inline_small_functions && !DECL_DECLARED_INLINE_P(decl)) return;
  int old_call = 3 + list_length(DECL_ARGUMENTS(origin));
  int limit = old_call + (optimize_size ? 0 : param_max_inline_insns_auto);
  if (inlined_size(cfun, limit) <= limit) DECL_DISREGARD_INLINE_LIMITS(decl) = true;
}

}  // namespace gimbal
