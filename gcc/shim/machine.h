// What a runtime must know of the processor that the unit is compiled for.
#pragma once

#include "gcc.h"

namespace gimbal {

lk::Hello::Machine machine();
std::string_view machine_name();

// Whether an option turns some of x86's instructions on or off.
bool chooses_instructions(const cl_decoded_option& option);

// The type of a function that keeps to x86's standard calling convention, whatever the unit's
// options.
tree with_standard_convention(tree function_type);

}  // namespace gimbal
