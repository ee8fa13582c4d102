// The statements that demand a constant, and the means to follow a demand. See folding.h.
#pragma once

#include "gcc.h"

namespace gimbal {

// The operands of a statement that GCC cannot compile, or that change the program's results, unless
// they become constants.
std::vector<tree> constant_operands(gimple* stmt);

// Whether a statement is a call that GCC reports unless it is optimised away.
bool is_reported_call(gimple* stmt);

// Whether a block starts with such a call. Before there was the attribute `error`, programs called
// a function that nothing defines, so any call without arguments or a result may be one.
bool only_fails(basic_block bb);

cgraph_node* body_called_by(gimple* stmt);

// The variable that a place or a pointer leads into, or else the first pointer that is known.
tree root(tree value);

// Which branches decide whether a block of the current function runs.
class Branches {
 public:
  Branches() : had_(dom_info_available_p(CDI_POST_DOMINATORS)) {
    calculate_dominance_info(CDI_POST_DOMINATORS);
    dependences_.emplace();
    if (!had_) free_dominance_info(CDI_POST_DOMINATORS);
  }

  std::vector<basic_block> deciding(basic_block bb) {
    std::vector<basic_block> blocks;
    unsigned n;
    bitmap_iterator at;
    EXECUTE_IF_SET_IN_BITMAP(dependences_->get_edges_dependent_on(bb->index), 0, n, at) {
      basic_block source = dependences_->get_edge_src(n);
      if (source->index != ENTRY_BLOCK) blocks.push_back(source);
    }
    return blocks;
  }

 private:
  bool had_;
  std::optional<control_dependences> dependences_;
};

inline bool heads_loop(basic_block bb) { return bb->loop_father && bb->loop_father->header == bb; }

// The current function as it runs if __builtin_constant_p says yes only to what is plainly
// constant. The rest of it is a shortcut, which does no harm if a constant is lost.
class Fallback {
 public:
  Fallback();
  bool runs(basic_block bb) const { return blocks_[bb->index]; }
  bool takes(edge e) const { return edges_.count(e); }

  // The blocks in which the fallback is to fail: `if (!__builtin_constant_p(x)) missing();`.
  std::vector<basic_block> failures;

 private:
  // These return an INTEGER_CST, or null if it is not known.
  tree number(tree value) const;
  tree evaluate(tree_code code, tree type, tree left, tree right) const;
  tree result(gimple* stmt) const;
  void visit(basic_block bb);

  std::vector<bool> blocks_;
  std::unordered_set<edge> edges_;
  std::unordered_map<tree, tree> numbers_;
};

}  // namespace gimbal
