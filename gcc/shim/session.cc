#include "session.h"

#include "names.h"
#include "patch.h"

namespace gimbal {
namespace {

// How many snapshots may wait at `early`. It is fixed, because the order of snapshots and patches
// decides how things are numbered, and must not depend on timing.
constexpr size_t kWindow = 64;

lk::Hello::Role role() {
  if (in_lto_p) return lk::Hello::kLTO_LINK;
  return flag_generate_lto && !flag_fat_lto_objects ? lk::Hello::kLTO_COMPILE : lk::Hello::kCOMPILE;
}

}  // namespace

bool is_ready(function* fn) {
  constexpr unsigned form = PROP_ssa | PROP_cfg;
  return !seen_error() && fn && (fn->curr_properties & form) == form;
}

Session::Session(Link link, const std::string& digest) : link_(std::move(link)) {
  using namespace lk::Hello;
  std::string hello;
  Writer out(hello);
  put(out, f_role, role());
  put(out, f_pid, getpid());
  put(out, f_source, source_name());
  put(out, f_directory, getpwd());
  if (const char* driver = getenv("COLLECT_GCC")) put(out, f_driver, driver);
  for (unsigned i = 1; i < save_decoded_options_count; i++) {
    const char* option = save_decoded_options[i].orig_option_with_args_text;
    if (option && strncmp(option, "-m", 2) == 0) put(out, f_target_flags, option);
  }
  put(out, f_digest, digest);
  if (pin::is_wanted(digest)) pin::put_hello(out);
  link_.send(lk::ToEngine::f_hello, hello);
  link_.flush();
  if (pin::is_wanted(digest)) follow_plan(true);
}

void Session::follow_plan(bool with_pin) {
  std::string plan = link_.expect(lk::ToShim::f_plan);
  positions_ = read_plan(Reader(plan));
  if (with_pin) pin_ = std::make_unique<pin::Hooks>(*this, Reader(plan));
  splice_passes(*this, positions_, pin_.get());
  if (with_pin) pin_->start();
}

void Session::start_ipa() {
  tables_ = std::make_unique<Tables>();
  if (flag_generate_lto) tables_->remember_names();
  if (!pin_) follow_plan(false);
}

Id Session::function_id(tree decl) {
  auto [entry, fresh] = function_ids_.emplace(decl, functions_.size() + 1);
  if (fresh) functions_.push_back({decl});
  return entry->second;
}

void Session::run_early() {
  std::vector<cgraph_node*> nodes;
  cgraph_node* node;
  FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node) nodes.push_back(node);
  std::sort(nodes.begin(), nodes.end(), [](auto* a, auto* b) { return a->order < b->order; });
  for (cgraph_node* node : nodes) functions_[function_id(node->decl) - 1].before_ipa = true;

  for (unsigned i = 0; i < positions_.size(); i++) {
    if (!positions_[i].early()) continue;
    auto& steps = positions_[i].steps;
    bool asks = std::any_of(steps.begin(), steps.end(), [](auto& step) { return step.asks; });
    for (cgraph_node* node : nodes) {
      function* fn = DECL_STRUCT_FUNCTION(node->decl);
      if (!is_ready(fn)) continue;
      {
        InFunction scope(fn);
        offer(i, 0);
      }
      // Half a window at a time, so that snapshots leave in batches.
      if (asks || waiting_.size() >= kWindow) settle(asks ? 0 : kWindow / 2);
    }
    settle(0);
  }
  // The engine can then finish, and free the tables, while GCC optimizes. For a small unit that is
  // not worth waking it.
  if (sites_.size() < kWindow) return;
  link_.send(lk::ToEngine::f_early_done, "");
  link_.flush();
}

void Session::start_function() { functions_[function_id(cfun->decl) - 1].after_ipa = true; }

void Session::run_at(unsigned position) {
  offer(position, 0);
  settle(0);
}

// Sends the current function to the steps of a position.
void Session::offer(unsigned index, unsigned first_step) {
  using namespace lk::Snapshot;
  Position& position = positions_[index];
  Id function = function_id(cfun->decl);
  position.reached.resize(functions_.size());
  position.reached[function - 1] = true;

  uint64_t ops = ops_used();
  bool wanted = false, waits = false;
  for (size_t i = first_step; i < position.steps.size(); i++) {
    const Step& step = position.steps[i];
    if (step.wants && !(step.wants & ops)) continue;
    wanted = true;
    waits |= step.rewrites || step.asks;
  }
  Sites& sites = sites_.emplace_back(Sites{cfun->decl, {}});
  Id seq = sites_.size();

  std::string message;
  Writer out(message);
  put(out, f_seq, seq);
  put(out, f_position, index);
  put(out, f_first_step, first_step);
  put(out, f_function, function);
  put(out, f_name, tables_->name_of(cfun->decl));
  put(out, f_symbol, symbol_name(cfun->decl));
  put(out, f_ops, ops);
  put(out, f_waits, waits);
  if (wanted) {
    Snapshot snapshot;
    put(out, f_body, take_snapshot(*tables_, snapshot));
    sites.stmts.reserve(snapshot.stmts.size());
    for (gimple* stmt : snapshot.stmts) sites.stmts.push_back(gimple_location(stmt));
    if (waits) waiting_.push_back({seq, index, std::move(snapshot)});
  }
  put(out, f_tables, tables_->take_news());
  link_.send(lk::ToEngine::f_snapshot, message);
}

// Serves the engine until at most `window` snapshots wait.
void Session::settle(size_t window) {
  std::string message;
  if (waiting_.size() > window) link_.flush();
  while (waiting_.size() > window) switch (link_.receive(message)) {
      case lk::ToShim::f_query: answer_query(Reader(message)); break;
      case lk::ToShim::f_outcome: take_outcome(Reader(message)); break;
      default: protocol_error("it came out of turn");
    }
}

void Session::answer_query(Reader in) {
  Id seq = 0;
  Reader query;
  while (in.next()) switch (in.tag()) {
      case lk::Query::f_seq: seq = in.get_uint32(); break;
      case lk::Query::f_query: query = in.get_message(); break;
      default: in.skip();
    }
  const Waiting& asked = waiting_.front();
  if (seq != asked.seq) protocol_error("a query is about the wrong function");
  InFunction scope(asked.snapshot.fn);
  link_.send(lk::ToEngine::f_answers, answer(asked.snapshot, query));
}

void Session::take_outcome(Reader in) {
  Id seq = 0;
  unsigned step = 0;
  Reader patch;
  std::string assembly;
  while (in.next()) switch (in.tag()) {
      case lk::Outcome::f_seq: seq = in.get_uint32(); break;
      case lk::Outcome::f_patch: patch = in.get_message(); break;
      case lk::Outcome::f_step: step = in.get_uint32(); break;
      case lk::Outcome::f_runtime: assembly = in.get_bytes(); break;
      default: in.skip();
    }
  Waiting done = std::move(waiting_.front());
  waiting_.pop_front();
  if (seq != done.seq) protocol_error("an outcome is for the wrong function");
  if (seen_error() || (!patch && assembly.empty())) return;

  InFunction scope(done.snapshot.fn);
  runtime_.add(assembly);
  if (!patch) return;
  const std::vector<Step>& steps = positions_[done.position].steps;
  if (step >= steps.size()) protocol_error("a patch is from no step");
  std::string refusal = apply_patch(read_patch(patch), done.snapshot, *tables_, symbols_);
  if (!refusal.empty())
    error_at(DECL_SOURCE_LOCATION(cfun->decl), "gimbal: pass %qs cannot change %qs: %s",
             steps[step].name.c_str(), tables_->name_of(cfun->decl).c_str(), refusal.c_str());
  else if (step + 1 < steps.size())
    offer(done.position, step + 1);
}

std::pair<unsigned, tree> Session::count_missed(std::vector<bool> reached, bool after_ipa) const {
  reached.resize(functions_.size());
  unsigned missed = 0;
  tree example = nullptr;
  for (size_t n = 0; n < functions_.size(); n++) {
    bool due = after_ipa ? functions_[n].after_ipa : functions_[n].before_ipa;
    if (due && !reached[n] && missed++ == 0) example = functions_[n].decl;
  }
  return {missed, example};
}

std::string Session::finish_message() {
  std::string message;
  Writer out(message);
  Ids deferred;
  for (unsigned i = 0; i < positions_.size(); i++) {
    Position& position = positions_[i];
    if (position.after_ipa && role() == lk::Hello::kLTO_COMPILE) deferred.push_back(i);
    auto [missed, example] = count_missed(position.reached, position.after_ipa);
    if (!missed) continue;
    Writer entry(out, lk::Finish::f_missed);
    put(entry, lk::Missed::f_position, i);
    put(entry, lk::Missed::f_functions, missed);
    put(entry, lk::Missed::f_example, tables_->name_of(example));
  }
  put(out, lk::Finish::f_deferred, deferred);
  if (pin_) pin_->put_finish(out);
  return message;
}

void Session::finish() {
  if (pin_) pin_->fire_all(lk::PinHook::kCOMPILE_END);
  if (!tables_ && !pin_) link_.expect(lk::ToShim::f_plan);
  link_.unwatch();
  link_.send(lk::ToEngine::f_finish, finish_message());
  std::string verdict = link_.expect(lk::ToShim::f_verdict);
  link_.close();
  runtime_.write();
  print_verdict(Reader(verdict), sites_);
}

void Session::mark() const {
  if (tables_) tables_->mark();
  symbols_.mark();
  for (const Function& function : functions_) keep_alive(function.decl);
  if (pin_) pin_->mark();
}

}  // namespace gimbal
