// How GIMPLE maps onto the IR. Snapshots read through these functions and patches write through
// them, so the two agree on what each operand is.
#pragma once

#include "gcc.h"

namespace gimbal {

// The places in a statement or tree that hold operands.
using Slots = auto_vec<tree*, 8>;

// The results and args of a statement other than a phi.
void stmt_slots(gimple* stmt, Slots& results, Slots& args);
// The args of a value.
void value_slots(tree value, Slots& args);

bool is_place(tree value);

pb::Op stmt_op(gimple* stmt);
pb::Op code_op(tree_code code);
// The code for new arithmetic on operands of `type`, or ERROR_MARK.
tree_code op_code(unsigned op, tree type);

pb::Edge::Kind edge_kind(edge e);
bool ends_life(gimple* stmt);
bool ends_block(gimple* stmt);
unsigned stmt_flags(gimple* stmt, bool first);

}  // namespace gimbal
