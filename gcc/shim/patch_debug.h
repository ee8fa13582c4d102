// Debug statements, which passes do not see. Nothing here may change code, or number anything.
#pragma once

#include "gcc.h"

namespace gimbal {

// The statements of a block that a patch takes apart, in order and without its labels.
struct OldBlock {
  basic_block bb;  // null once it is deleted
  std::vector<gimple*> stmts;
};

// Puts the debug statements of `block` back beside the real ones. `successors` maps a statement
// to itself if it is kept, or else to its first copy. Needs dominators.
void restore_debug_stmts(const OldBlock& block, hash_map<gimple*, gimple*>& successors);

// Forgets the values of variables that are bound to names in `dead`, or to names whose
// definitions no longer come first. Needs dominators.
void reset_stale_bindings(const_bitmap dead);

// Frees what GCC keeps about a statement that is in no block.
void discard_stmt(gimple* stmt);

// Makes a statement that was taken out of a block fit to be put in another.
inline gimple* unlinked(gimple* stmt) {
  stmt->next = nullptr;
  stmt->prev = stmt;
  return stmt;
}

}  // namespace gimbal
