// Variables that the linker keeps or drops together with a function's code.
#pragma once

#include "gcc.h"

namespace gimbal {

bool is_tied(tree variable);

// Ties a variable that has its initialiser to the current function. Before IPA it is only marked,
// since it is not yet known which function will have the code.
void tie(tree variable, bool used);

// Once IPA is over, ties each marked variable to the function that refers to it, if only one does.
void settle_ties();

// The name of the section that the source or a patch has given to a function or variable, if any.
std::string_view section_name(tree decl);

}  // namespace gimbal
