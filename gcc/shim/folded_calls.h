// The calls that the source makes, but that GCC has folded away before any pass runs.
#pragma once

#include "arguments.h"
#include "gcc.h"

namespace gimbal {

struct FoldedCall {
  tree callee;
  location_t where;  // unknown if the parser folded it
};

// It only watches the front end: turning the folding off would change the object.
class FoldedCalls {
 public:
  void declared(tree decl);
  void start_body(tree function);
  void end_body(tree function);
  // Drops the calls that have become statements. For when all functions have been lowered.
  void keep_only_folded();

  const std::vector<FoldedCall>& of(tree function) const;
  void mark() const;

  ArgumentPlaces arguments;

 private:
  struct Walk;
  struct Watched {
    tree decl;
    bool was_used = false;  // before the current body
  };

  std::vector<Watched> watched_;  // the declared functions that the C parser can evaluate
  std::unordered_set<tree> known_;
  std::unordered_map<unsigned, std::vector<FoldedCall>> calls_;  // by DECL_UID
  const std::vector<FoldedCall> none_;
};

}  // namespace gimbal
