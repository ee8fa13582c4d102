// The files that the compiler has read, which a unit's record is valid for.
#pragma once

#include "gcc.h"

namespace gimbal {

// Empty unless it is a regular file.
std::string read_file(const std::string& path);

struct Input {
  const char* path;
  bool tracked;  // a build is expected to compile the unit again when it changes
};

// Each file once, the source first. lto1 has none.
std::vector<Input> inputs_read();

// ccache takes sources for equal if they preprocess alike, but a comment or a space can move a
// finding. So when ccache is what preprocesses, this appends a checksum of the files to the output.
void mark_output_for_ccache(const char* plugin_name);

}  // namespace gimbal
