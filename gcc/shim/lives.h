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
  // They are not for a clone, nor where OpenMP makes loops and copies that scopes do not follow.
  bool are_known() const { return noted_.count(DECL_UID(cfun->decl)); }
  // The outermost scope on the way from one statement to the next, or null if nothing is noted.
  tree between(gimple* from, gimple* to, bool goes_back) const;
  void mark() const;

 private:
  struct End {
    gimple* stmt;  // never followed: it may be gone
    location_t where;
    bool is_only_one_there;
  };
  struct Detour {
    std::optional<End> from;  // none for every way there
    End to;
    tree scope;
  };
  // By the function's DECL_UID, and the target's place in the source.
  std::multimap<std::pair<unsigned, location_t>, Detour> by_target_;
  std::unordered_set<unsigned> noted_;
};

// Writes a gimbal.v1.Lives of the current function into gimbal.v1.Answers.
void put_lives(Writer& answers, const Snapshot& snapshot, const Detours& detours);

}  // namespace gimbal
