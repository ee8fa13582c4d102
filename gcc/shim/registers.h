// Variables that the source binds to a machine register: `register long x asm("rdi")`.
#pragma once

#include "gcc.h"

namespace gimbal {

// Whether a value is such a variable of a function, and new code could overwrite it.
bool is_register_variable(tree value);

// The registers that a call may overwrite. Call it first before the source is read: a global
// register variable, or a function with another convention, changes GCC's own tables.
const HARD_REG_SET& call_clobbered_registers();

// Whether the unit keeps a global variable in one of those.
bool has_clobbered_global();

struct Callees {
  std::vector<cgraph_node*> direct;
  bool indirect = false;  // there is also a call through a pointer
};

// Adds what `fn` calls while one of its register variables is live. That works only so long as the
// callees' code, once inlined, leaves the register alone. Where calls keep the register, only the
// callees that must be inlined count, and go to `kept`.
void called_while_registers_live(function* fn, Callees& clobbered, Callees& kept);

// Saves the current function's register variables around its calls. For LTO, which may inline a
// callee of another unit, where nothing told a pass to leave it alone.
void save_registers_around_calls();

// Reserves the registers of global variables in an LTO link. GCC does that at the first use of
// each, and fails if it has compiled a function by then. New calls change which function is first.
void reserve_global_registers();

// Keeps GCC from dropping the current function's stores to register variables.
void keep_register_stores();

}  // namespace gimbal
