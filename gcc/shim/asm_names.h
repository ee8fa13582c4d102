// The symbols that texts of assembly spell out, which GCC knows nothing of.
#pragma once

#include "gcc.h"

namespace gimbal {

class AsmNames {
 public:
  void read(std::string_view text);
  // A mnemonic, such as x86's `syscall`, is no use of a symbol.
  bool uses(const std::string& name) const { return operands_.count(name); }
  bool defines_locally(const std::string& name) const {
    return labels_.count(name) && !exported_.count(name);
  }

 private:
  std::unordered_set<std::string> operands_, labels_, exported_;
};

}  // namespace gimbal
