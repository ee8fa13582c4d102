// Giving a block the edges that a patch states, with what GCC knew of those they replace.
#pragma once

#include "patch.h"

namespace gimbal {

// An edge as it was before the patch.
struct OldEdge {
  basic_block to;
  unsigned kind;
  int flags;
  profile_probability probability;
  location_t where;
};
using OldEdges = std::vector<OldEdge>;

OldEdges record_edges(basic_block bb);

// `model` is the way out of the block that this one's last statement came from, and `blocks`
// has GCC's blocks by the patch's numbers. Edges that stay keep their phi arguments.
void set_edges(basic_block bb, const std::vector<Patch::Edge>& wanted, const OldEdges& model,
               const std::vector<basic_block>& blocks);

// Points the cases of a switch at `targets`.
void set_cases(gswitch* stmt, const Ids& targets, const std::vector<basic_block>& blocks);

// Ties a statement to the landing pad at the end of its block's exception edge, or to the
// region in which it must not throw. `old_pad` is the number that it, or its origin, had.
void set_landing_pad(gimple* stmt, int old_pad);
void drop_unused_landing_pads();

// GCC clears a region's labels when it lowers its dispatch, and in the end follows any that are
// left. New code may have cut the dispatch off by then. Until inlining is over, they must stay.
void drop_unused_catch_labels();

}  // namespace gimbal
