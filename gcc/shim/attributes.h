// The attributes that the source may use under gimbal: `gimbal`, and those that passes declare.
#pragma once

#include "gcc.h"

namespace gimbal {

// `digest` has the name of each declared one after "+@".
void register_attributes(std::string_view digest);

void put_attribute_names(Writer& out, unsigned field, tree attributes);

// Writes the texts of the `gimbal` attributes of a declaration.
void put_annotations(Writer& out, unsigned field, tree decl);

// Writes the declared ones among `attributes`, each as a gimbal.v1.Attribute.
void put_declared(Writer& out, unsigned field, tree attributes);

}  // namespace gimbal
