#include "block_labels.h"

namespace gimbal {
namespace {

// Last among the labels, since a landing pad's or a non-local one must stay first.
void place_label(tree label, basic_block bb) {
  auto at = gsi_after_labels(bb);
  gsi_insert_before(&at, gimple_build_label(label), GSI_SAME_STMT);
}

// A variable can point into only one copy of the code.
void forbid_copies() {
  cfun->has_forced_label_in_static = true;
  cfun->cannot_be_copied_set = false;
  DECL_UNINLINABLE(cfun->decl) = DECL_NO_INLINE_WARNING_P(cfun->decl) = true;
  cgraph_node::get(cfun->decl)->versionable = false;
}

}  // namespace

void BlockLabels::add(tree label, basic_block bb) {
  place_label(label, bb);
  by_function_[DECL_UID(cfun->decl)].push_back(label);
  if (!after_ipa()) forbid_copies();
}

void BlockLabels::prepare_for_rtl() {
  auto labels = by_function_.find(DECL_UID(cfun->decl));
  if (labels == by_function_.end()) return;
  std::unordered_set<tree> present;
  basic_block bb;
  FOR_EACH_BB_FN (bb, cfun)
    for (auto at = gsi_start_bb(bb); !gsi_end_p(at) && is_a<glabel*>(gsi_stmt(at)); gsi_next(&at))
      present.insert(gimple_label_label(as_a<glabel*>(gsi_stmt(at))));
  for (tree label : labels->second) {
    // If-conversion drops a block's labels, whatever refers to them.
    if (!present.count(label)) {
      LABEL_DECL_UID(label) = -1;
      place_label(label, single_succ(ENTRY_BLOCK_PTR_FOR_FN(cfun)));
    }
    // GCC would draw an edge from each computed goto to each forced label. To be kept, it is enough
    // that it was forced when it got its RTL.
    label_rtx(label);
    FORCED_LABEL(label) = false;
  }
}

void BlockLabels::release() {
  auto labels = by_function_.find(DECL_UID(cfun->decl));
  if (labels == by_function_.end()) return;
  for (tree label : labels->second)
    if (rtx insn = DECL_RTL_IF_SET(label); insn && LABEL_P(insn)) {
      LABEL_PRESERVE_P(insn) = false;
      LABEL_NUSES(insn)++;
    }
  by_function_.erase(labels);
}

void BlockLabels::mark() const {
  for (auto& [function, labels] : by_function_)
    for (tree label : labels) keep_alive(label);
}

}  // namespace gimbal
