// Assembly that passes add to the unit. It defines only what the unit has not, so it goes last.
#pragma once

#include "gcc.h"

namespace gimbal {

class Runtime {
 public:
  // Notes a symbol that a runtime shares with the program.
  void expect(std::string symbol) { shared_.push_back(std::move(symbol)); }
  // Renames the unit's statics that have such names. It must come before any is written.
  void free_names();
  // Keeps the unit's public definitions of such names, whose uses in a runtime GCC cannot see.
  void keep_definitions() const;
  void add(const std::string& assembly);
  // Takes back the texts that `add` put among the top-level assembly for LTO to carry.
  void reclaim();
  void write() const;

 private:
  void append(std::string_view assembly);

  std::vector<std::string> shared_;
  std::vector<std::string> taken_;  // of those, the ones that the unit's own assembly holds on to
  std::string text_;
};

}  // namespace gimbal
