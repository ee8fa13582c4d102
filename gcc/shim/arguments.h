// Where the arguments of calls are. GCC gives the code of an argument the location of its call.
#pragma once

#include "gcc.h"

namespace gimbal {

class ArgumentPlaces {
 public:
  // Takes a call as the front end has made it.
  void note(tree call);
  // A statement's own location if that is known, and else GCC's without its range.
  location_t locate(gimple* stmt) const;
  // The locations of the calls among arguments that a statement may be.
  const std::vector<location_t>& candidates(gimple* stmt) const;

 private:
  void note_inner(location_t outer, tree call, int depth);

  // Callees are kept by name, which the garbage collector leaves alone; null for a pointer.
  std::unordered_map<location_t, tree> outer_;
  std::map<std::pair<location_t, tree>, std::vector<location_t>> inner_;
  const std::vector<location_t> none_;
};

}  // namespace gimbal
