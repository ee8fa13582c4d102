// The engine's plan, and the passes that carry it out in GCC's pipeline.
#pragma once

#include "gcc.h"

namespace gimbal {

struct Step {
  std::string name;
  bool rewrites = false, asks = false;
  uint64_t wants = 0;
};

struct Position {
  std::string label, anchor;
  unsigned instance = 0;
  bool before = false, whole_unit = false;
  std::vector<Step> steps;

  bool after_ipa = false;
  std::vector<bool> reached;  // by function number

  bool early() const { return anchor.empty(); }
  void reach(Id function) {
    reached.resize(std::max<size_t>(reached.size(), function));
    reached[function - 1] = true;
  }
};

std::vector<Position> read_plan(Reader plan);

bool any_rewrites(const std::vector<Position>& positions);

class Detours;
class Session;
namespace pin {
class Hooks;
}

// Finds each position in the pipeline, sets its `after_ipa`, and adds the passes that call
// `session`. A position that does not exist is a fatal error. With `stops`, GCC makes no code.
void splice_passes(Session& session, std::vector<Position>& positions, pin::Hooks* pin, bool stops);

// Adds the pass that notes each function's detours, which must run before the plan is known.
void splice_detours(Detours& detours);

}  // namespace gimbal
