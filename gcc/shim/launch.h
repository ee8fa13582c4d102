// The shim as libpin_gcc_client.so, which no wrapper has started an engine for.
#pragma once

#include "gcc.h"
#include "link.h"

namespace gimbal {

// Whether this file is a copy that `gimbal flags --pin` has made.
bool is_pin_client();

// Connects to the user's engine, starting it if need be, and hands it the plugin's arguments.
Link reach_pin_engine(const plugin_name_args& plugin, Cost& cost);

}  // namespace gimbal
