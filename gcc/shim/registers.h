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

// The functions that `fn` calls while one of its register variables is live. That works only so
// long as their code, once inlined, leaves the register alone.
std::vector<cgraph_node*> called_while_registers_live(function* fn);

// Keeps GCC from dropping the current function's stores to register variables.
void keep_register_stores();

}  // namespace gimbal
