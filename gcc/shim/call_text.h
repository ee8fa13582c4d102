// The source text of calls. GCC's range for one is often that of an expression around it which has
// been folded, and its columns may not be the file's. So each is checked against the file.
#pragma once

#include "gcc.h"

namespace gimbal {

class CallTexts {
 public:
  struct Range {
    expanded_location start, end;  // the first and the last byte
  };

  // Nothing unless the file has a call to the statement's callee there, and no more than that.
  std::optional<Range> find(gimple* stmt, location_t where);

 private:
  struct File {
    std::string text;
    std::vector<unsigned> lines;  // where each starts
  };

  const File& read(const char* path);

  std::unordered_map<const char*, File> files_;
};

}  // namespace gimbal
