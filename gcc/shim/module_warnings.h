// A clone shows GCC's optimisers constants and callers that they would not have seen together, and
// they would warn of paths that the program never takes. So the warnings that depend on what the
// optimisers know are turned off wherever a value from a changed call may arrive.
#pragma once

#include "snapshot.h"

namespace gimbal {

// What the clones of one function change, all taken together.
struct Cloning {
  std::unordered_set<tree> replaced;  // the parameters that some clone lacks
  bool new_result = false;
};
using Clonings = std::unordered_map<tree, Cloning>;  // by the origin's declaration

// This comes before the clones are made. They share their origins' places in the source.
void silence_new_warnings(const std::vector<Snapshot>& functions, const Clonings& clonings);

}  // namespace gimbal
