// The snapshot that a PIN server's edits are stated against.
#pragma once

#include "pin_query.h"
#include "snapshot.h"

namespace gimbal::pin {

// Takes a snapshot of the current function, and writes the fields of a PinSnapshot.
void put_snapshot(Writer& out, const Query& query, Registry& registry, Tables& tables,
                  Snapshot& snapshot);

}  // namespace gimbal::pin
