// The statements that demand a constant. See folding.h.
#pragma once

#include "gcc.h"

namespace gimbal {

// The operands of a statement that GCC cannot compile, or that change the program's results, unless
// they become constants.
std::vector<tree> constant_operands(gimple* stmt);

// Whether a statement is a call that GCC reports unless it is optimised away.
bool is_reported_call(gimple* stmt);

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
