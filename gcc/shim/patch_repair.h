// What GCC derives from a function's code: dropped before a patch, and rebuilt after it.
#pragma once

#include "gcc.h"

namespace gimbal {

class Repair {
 public:
  // Drops dominators, virtual SSA and whatever else could not follow the changes.
  Repair();

  // `may_leak_locals` says that the patch could pass on the address of a local.
  void finish(bool may_leak_locals);

 private:
  // What runs between a call and the return: statements, and the values that phis choose.
  using Trail = std::vector<const void*>;
  static Trail trail(gcall* call);

  void check_tail_calls(bool may_leak_locals);
  void rebuild_loops();
  void rebuild_call_graph();

  std::unordered_map<gcall*, Trail> tail_calls_;
  bool had_dominators_, had_exits_, had_call_graph_;
};

// Removes what GCC inferred from `restrict` in inlined code, which holds only where it stood.
void clear_cliques(gimple* stmt);

}  // namespace gimbal
