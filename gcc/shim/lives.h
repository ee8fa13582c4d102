// Where the life of each local starts. GCC marks only where some end, so this follows control
// from scope to scope.
#pragma once

#include "gcc.h"

namespace gimbal {

struct Snapshot;

// The locals that the source of the current function declares, in the order of a snapshot.
std::vector<tree> declared_locals();

// In `for (;;) { int x; ... }` control leaves the scope of x only for a jump, which the graph of
// blocks does not show. So such detours are noted before the graph is built.
class Detours {
 public:
  void note_current_function();
  // The outermost scope on the way from one statement to the next, or null if nothing is noted.
  tree between(gimple* from, gimple* to) const;
  void mark() const;

 private:
  struct Detour {
    gimple* from;      // null for every way there
    location_t where;  // of the target, in case another statement has come to have its address
    tree scope;
  };
  std::unordered_multimap<gimple*, Detour> by_target_;
};

// Writes a gimbal.v1.Lives of the current function into gimbal.v1.Answers.
void put_lives(Writer& answers, const Snapshot& snapshot, const Detours& detours);

}  // namespace gimbal
