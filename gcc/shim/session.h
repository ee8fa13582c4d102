// One compiler's conversation with the engine, as internal/link/link.proto lays it out.
#pragma once

#include "findings.h"
#include "gcc.h"
#include "link.h"
#include "patch_symbols.h"
#include "pin_hooks.h"
#include "positions.h"
#include "runtime.h"
#include "snapshot.h"

namespace gimbal {

// Whether a function is in the form that passes work on.
bool is_ready(function* fn);

class Session {
 public:
  // Says hello. The plan is not read until it is needed, so the engine can answer meanwhile.
  // A session that `checks` ends the compiler once the passes have seen all that they need.
  Session(Link link, Cost& cost, const std::string& digest, bool checks);

  Cost& cost;
  FoldedCalls folded_calls;
  Detours detours;  // noted only if a pass asks

  BlockLabels& block_labels() { return symbols_.labels; }

  void start_ipa();
  void run_early();
  void end_ipa();
  void end_function();
  void run_at(unsigned position);
  void finish();
  [[noreturn]] void stop();
  void mark() const;

 private:
  friend class pin::Hooks;

  struct Function {
    tree decl;
    bool before_ipa = false, after_ipa = false;  // GCC compiled it there
  };
  struct Waiting {
    Id seq;
    unsigned position;
    std::vector<Snapshot> snapshots;  // several for a whole unit
  };

  void follow_plan(bool with_pin);
  Id function_id(tree decl);
  void run_on_each(unsigned position);
  void offer(unsigned position, unsigned first_step);
  std::string apply(Waiting& done, Reader patch);
  void protect_registers();
  void settle(size_t window);
  void answer_query(Reader query);
  void take_outcome(Reader outcome);
  // How many functions GCC compiled without their reaching a position, and the first of them.
  std::pair<unsigned, tree> count_missed(std::vector<bool> reached, bool after_ipa) const;
  std::string finish_message();
  void take_verdict();

  Link link_;
  std::unique_ptr<Tables> tables_;
  Symbols symbols_;
  Runtime runtime_;
  std::vector<Position> positions_;
  std::unique_ptr<pin::Hooks> pin_;  // only if the run has a PIN server
  std::vector<Function> functions_;
  std::unordered_map<tree, Id> function_ids_;
  std::vector<std::vector<Sites>> sites_;  // by seq
  std::deque<Waiting> waiting_;
  bool asks_, checks_, patched_ = false, all_protected_ = false;
};

}  // namespace gimbal
