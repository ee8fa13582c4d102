// Assembly that passes add to the unit. It defines only what the unit has not, so it goes last.
#pragma once

#include "gcc.h"

namespace gimbal {

class Runtime {
 public:
  void add(const std::string& assembly);
  // Takes back the texts that `add` put among the top-level assembly for LTO to carry.
  void reclaim();
  void write() const;

 private:
  std::string text_;
};

}  // namespace gimbal
