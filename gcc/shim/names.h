// Names of things in the source. The front ends' own printers and the mangler are not used:
// they can instantiate templates and number new declarations, which would change the object.
#pragma once

#include "gcc.h"

namespace gimbal {

// The text of an identifier, or the name of a declaration or SSA name; may be empty.
std::string_view plain_name(tree node);

// The name of a declaration or type, with its C++ scopes.
std::string scoped_name(tree node);

// The name that the linker sees, if GCC has chosen it.
std::string_view symbol_name(tree decl);

}  // namespace gimbal
