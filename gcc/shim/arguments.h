// Where the calls among a call's arguments are. GCC gives them the location of that outer call.
#pragma once

#include "gcc.h"

namespace gimbal {

class ArgumentPlaces {
 public:
  struct Inner {
    uint64_t path;  // the numbers of the arguments that lead to it, as digits
    location_t where;
  };

  // Takes a call as the front end has made it.
  void note(tree call);
  // A statement's own location if that is known, and else GCC's.
  location_t locate(gimple* stmt) const;
  // The calls among arguments that a statement may be.
  const std::vector<Inner>& candidates(gimple* stmt) const;

 private:
  void note_inner(location_t outer, tree call, uint64_t path);

  // By the outer call and the callee's name, which the garbage collector leaves alone.
  std::map<std::pair<location_t, tree>, std::vector<Inner>> inner_;
  std::unordered_map<location_t, tree> outer_names_;
  const std::vector<Inner> none_;
};

}  // namespace gimbal
