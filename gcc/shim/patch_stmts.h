// The statements of a patch, built before the function is touched.
#pragma once

#include "patch_values.h"

namespace gimbal {

// A statement that is ready to be put in its block.
struct Prepared {
  const Patch::Stmt* spec;
  gimple* stmt;                  // null if the patch is refused
  std::vector<gimple*> prelude;  // what GIMPLE needs done before it
  int landing_pad = 0;           // GCC's number, from the statement that it is or copies
};

// Phis are always made anew, since their arguments live on edges that may not survive.
struct PreparedPhi {
  struct Arg {
    Id source;
    tree value;
    location_t where;
  };
  tree result;
  location_t where;
  std::vector<Arg> args;
};

// Whether two statements are the same call, though perhaps with another register for the result.
bool repeats_call(gimple* call, gimple* origin);

// Whether a new statement could let the address of a local out.
bool may_pass_on_address(gimple* stmt);

// Whether a callee that is compiled from C may count on getting a char or a short as an int.
bool needs_promotion(tree callee, tree arg);

bool is_phi(const Patch::Stmt& spec, const Snapshot& snapshot);

Prepared prepare_stmt(const Patch::Stmt& spec, const Snapshot& snapshot, Operands& operands);

// `block_ids` has the snapshot's numbers by GCC's indices.
PreparedPhi prepare_phi(const Patch::Stmt& spec, const Snapshot& snapshot, const Ids& block_ids,
                        Operands& operands);

// Tells GCC that an operand, if it is an address, now leaks.
void note_address(tree operand);

}  // namespace gimbal
