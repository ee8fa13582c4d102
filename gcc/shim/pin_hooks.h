// The hooks of the PIN servers of a run: where they fire, and the conversation while they do.
#pragma once

#include "pin_query.h"
#include "snapshot.h"

namespace gimbal {
class Session;
}

namespace gimbal::pin {

// Whether the run has a PIN server. Only then is the plan needed before the source is read.
bool is_wanted(std::string_view digest);
void put_hello(Writer& hello);

struct Hook {
  unsigned point = 0, instance = 0, place = 0, follows = 0;
  std::string label, anchor;

  bool after_ipa = false;
  std::vector<bool> reached;  // by function number

  bool is_pass() const { return point == lk::PinHook::kNEW_PASS; }
};

class Hooks {
 public:
  Hooks(Session& session, Reader plan);

  std::vector<Hook>& list() { return hooks_; }
  // A pass that fires a hook; it runs in place of `replaced`, if there is one.
  opt_pass* make_pass(unsigned hook, opt_pass* replaced);

  // Subscribes to GCC's events, and makes up for those that have passed.
  void start();
  void fire_all(unsigned point, void* data = nullptr);
  void fire(unsigned hook, void* data = nullptr);
  void put_finish(Writer& finish);
  void mark() { registry_.mark(); }

 private:
  std::string event(unsigned hook, void* data);
  std::string answer(const Query& query, const Hook& hook);
  std::string answer(const Query& query, const Hook& hook, Writer& out);
  void put_call_graph(Writer& out);
  void resume(Reader in, const Hook& hook);

  Session& session_;
  std::vector<Hook> hooks_;
  std::vector<opt_pass*> replaced_;
  Registry registry_;
  View view_{registry_};
  std::map<Handle, Snapshot> snapshots_;  // of this event, by function
  bool shutting_down_ = false;
};

}  // namespace gimbal::pin
