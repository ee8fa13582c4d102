// Snapshots of a whole unit, and the patches that change one.
#pragma once

#include "gcc.h"
#include "patch_symbols.h"
#include "snapshot.h"

namespace gimbal {

// Fills `snapshots`, one for each of `nodes`, and returns them as a gimbal.v1.Module.
std::string take_module(Tables& tables, const std::vector<cgraph_node*>& nodes,
                        std::vector<Snapshot>& snapshots);

// Applies a gimbal.v1.ModulePatch, and lists the functions that it adds. If it returns a reason
// for refusing, the unit must not be compiled.
std::string apply_module_patch(Reader patch, std::vector<Snapshot>& snapshots, const Tables& tables,
                               Symbols& symbols, std::vector<tree>& added);

}  // namespace gimbal
