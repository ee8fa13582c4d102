#include "session.h"

#include "check.h"
#include "inputs.h"
#include "machine.h"
#include "module.h"
#include "names.h"
#include "patch.h"
#include "registers.h"
#include "ties.h"

namespace gimbal {
namespace {

// How many snapshots may wait at `early`. It is fixed, because the order of snapshots and patches
// decides how things are numbered, and must not depend on timing.
constexpr size_t kWindow = 64;

lk::Hello::Role role() {
  if (in_lto_p) return lk::Hello::kLTO_LINK;
  if (!flag_generate_lto) return lk::Hello::kCOMPILE;
  return flag_fat_lto_objects ? lk::Hello::kFAT_LTO_COMPILE : lk::Hello::kLTO_COMPILE;
}

// In the order in which GCC met them.
std::vector<cgraph_node*> ready_functions() {
  std::vector<cgraph_node*> nodes;
  cgraph_node* node;
  FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node)
    if (is_ready(DECL_STRUCT_FUNCTION(node->decl))) nodes.push_back(node);
  std::sort(nodes.begin(), nodes.end(), [](auto* a, auto* b) { return a->order < b->order; });
  return nodes;
}

}  // namespace

bool is_ready(function* fn) {
  constexpr unsigned form = PROP_ssa | PROP_cfg;
  return !seen_error() && fn && (fn->curr_properties & form) == form &&
         !is_own_constructor(fn->decl);
}

Session::Session(Link link, Cost& cost, const std::string& digest, bool checks)
    : cost(cost),
      link_(std::move(link)),
      asks_(digest.find("+asks") != digest.npos),
      checks_(checks) {
  using namespace lk::Hello;
  call_clobbered_registers();
  std::string hello;
  Writer out(hello);
  put(out, f_role, role());
  put(out, f_pid, getpid());
  put(out, f_source, source_name());
  put(out, f_directory, getpwd());
  if (const char* driver = getenv("COLLECT_GCC")) put(out, f_driver, driver);
  for (unsigned i = 1; i < save_decoded_options_count; i++) {
    const cl_decoded_option& option = save_decoded_options[i];
    std::string text;
    for (size_t n = 0; n < option.canonical_option_num_elements; n++)
      text += option.canonical_option[n];
    put(out, f_options, text);
    if (chooses_instructions(option)) put(out, f_instruction_options, text);
  }
  put(out, f_machine, machine());
  put(out, f_addressing, flag_pie ? kPIE : flag_pic ? kPIC : kABSOLUTE);
  put(out, f_digest, digest);
  if (num_in_fnames) put(out, f_input, in_fnames[0]);
  if (const char* options = getenv("COLLECT_GCC_OPTIONS")) put(out, f_driver_options, options);
  put(out, f_parent, getppid());
  if (const char* link = getenv("GIMBAL_LINK")) put(out, f_link, link);
  if (pin::is_wanted(digest)) pin::put_hello(out);
  link_.send(lk::ToEngine::f_hello, hello);
  link_.flush();
  if (checks_) watch_searches();
  if (asks_ && !in_lto_p) splice_detours(detours);
  if (pin::is_wanted(digest)) follow_plan(true);
}

void Session::follow_plan(bool with_pin) {
  std::string plan = link_.expect(lk::ToShim::f_plan);
  positions_ = read_plan(Reader(plan));
  for (Reader in(plan); in.next(lk::Plan::f_runtime_symbols);) runtime_.expect(in.get_string());
  for (Reader in(plan); in.next(lk::Plan::f_standard_functions);)
    symbols_.call_as_standard(in.get_string());
  if (with_pin) pin_ = std::make_unique<pin::Hooks>(*this, Reader(plan));
  splice_passes(*this, positions_, pin_.get(), checks_);
  if (with_pin) pin_->start();
}

void Session::start_ipa() {
  folded_calls.keep_only_folded();
  tables_ = std::make_unique<Tables>(folded_calls);
  if (flag_generate_lto) tables_->remember_names();
  if (flag_generate_lto && asks_) tables_->mangled_names.remember();
  if (!pin_) follow_plan(false);
  if (in_lto_p && any_rewrites(positions_)) reserve_global_registers();
  runtime_.free_names();
  runtime_.keep_definitions();
}

void Session::end_ipa() {
  runtime_.reclaim();
  if (patched_ || in_lto_p) settle_ties();
}

Id Session::function_id(tree decl) {
  auto [entry, fresh] = function_ids_.emplace(decl, functions_.size() + 1);
  if (fresh) functions_.push_back({decl});
  return entry->second;
}

void Session::run_early() {
  tables_->restrictions.forget();
  for (cgraph_node* node : ready_functions()) function_id(node->decl);
  for (unsigned i = 0; i < positions_.size(); i++) {
    if (!positions_[i].early()) continue;
    if (positions_[i].whole_unit)
      offer(i, 0);
    else
      run_on_each(i);
    settle(0);
  }
  protect_registers();
  cgraph_node* node;
  FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node)
    if (!is_own_constructor(node->decl)) functions_[function_id(node->decl) - 1].before_ipa = true;
  // The engine can then finish, and free the tables, while GCC optimizes. For a small unit that is
  // not worth waking it.
  if (functions_.size() < kWindow) return;
  link_.send(lk::ToEngine::f_early_done, "");
  link_.flush();
}

void Session::run_on_each(unsigned position) {
  auto& steps = positions_[position].steps;
  bool asks = std::any_of(steps.begin(), steps.end(), [](auto& step) { return step.asks; });
  for (cgraph_node* node : ready_functions()) {
    {
      InFunction scope(DECL_STRUCT_FUNCTION(node->decl));
      offer(position, 0);
    }
    // Half a window at a time, so that snapshots leave in batches.
    if (asks || waiting_.size() >= kWindow) settle(asks ? 0 : kWindow / 2);
  }
}

// Once the unit has new code, inlining may bring that into any of its functions. With LTO, the
// new code may be another unit's.
void Session::protect_registers() {
  if (!patched_ && !(flag_generate_lto && any_rewrites(positions_))) return;
  if (after_ipa() || std::exchange(all_protected_, true)) {
    if (is_ready(cfun)) keep_register_stores();
    return;
  }
  for (cgraph_node* node : ready_functions()) {
    InFunction scope(DECL_STRUCT_FUNCTION(node->decl));
    if (flag_generate_lto) save_registers_around_calls();
    keep_register_stores();
  }
}

// Without a current function, GCC has discarded it halfway, as it does the one that it makes of an
// assumption. That has no code, so no pass has missed it.
void Session::end_function() {
  if (cfun && !is_own_constructor(cfun->decl))
    functions_[function_id(cfun->decl) - 1].after_ipa = true;
}

void Session::run_at(unsigned position) {
  offer(position, 0);
  settle(0);
  protect_registers();
}

// Sends the current function, or the whole unit, to the steps of a position.
void Session::offer(unsigned index, unsigned first_step) {
  using namespace lk::Snapshot;
  Position& position = positions_[index];
  auto nodes = position.whole_unit ? ready_functions() : std::vector{cgraph_node::get(cfun->decl)};
  if (nodes.empty()) return;
  std::string message;
  Writer out(message);
  std::vector<Sites>& sites = sites_.emplace_back();
  uint64_t ops = 0;
  for (cgraph_node* node : nodes) {
    InFunction scope(DECL_STRUCT_FUNCTION(node->decl));
    ops |= ops_used();
    sites.push_back({node->decl, {}});
    Id function = function_id(node->decl);
    position.reach(function);
    if (position.whole_unit) {
      Writer member(out, f_members);
      put(member, lk::Member::f_function, function);
      put(member, lk::Member::f_name, tables_->name_of(node->decl));
      put(member, lk::Member::f_symbol, symbol_name(node->decl));
    } else {
      put(out, f_function, function);
      put(out, f_name, tables_->name_of(node->decl));
      put(out, f_symbol, symbol_name(node->decl));
    }
  }

  bool wanted = false, waits = false;
  for (size_t i = first_step; i < position.steps.size(); i++) {
    const Step& step = position.steps[i];
    if (step.wants && !(step.wants & ops)) continue;
    wanted = true;
    waits |= step.rewrites || step.asks;
  }
  Id seq = sites_.size();
  put(out, f_seq, seq);
  put(out, f_position, index);
  put(out, f_first_step, first_step);
  put(out, f_ops, ops);
  put(out, f_waits, waits);
  if (wanted) {
    std::vector<Snapshot> snapshots;
    put(out, f_body,
        position.whole_unit ? take_module(*tables_, nodes, snapshots)
                            : take_snapshot(*tables_, snapshots.emplace_back()));
    for (size_t i = 0; i < sites.size(); i++) {
      sites[i].stmts.reserve(snapshots[i].stmts.size());
      for (gimple* stmt : snapshots[i].stmts)
        sites[i].stmts.push_back(folded_calls.arguments.locate(stmt));
      for (auto& call : folded_calls.of(sites[i].function)) sites[i].stmts.push_back(call.where);
    }
    if (waits) waiting_.push_back({seq, index, std::move(snapshots)});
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
  link_.send(lk::ToEngine::f_answers, answer(asked.snapshots, *tables_, detours, query));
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

  const Position& position = positions_[done.position];
  InFunction scope(position.whole_unit ? cfun : done.snapshots[0].fn);
  runtime_.add(assembly);
  if (!patch) return;
  if (step >= position.steps.size()) protocol_error("a patch is from no step");
  std::string refusal = apply(done, patch);
  if (!refusal.empty()) {
    error_at(cfun ? DECL_SOURCE_LOCATION(cfun->decl) : UNKNOWN_LOCATION,
             "gimbal: pass %qs cannot change %qs: %s", position.steps[step].name.c_str(),
             cfun ? tables_->name_of(cfun->decl).c_str() : main_input_filename, refusal.c_str());
    link_.give_up();
  }
  if (step + 1 < position.steps.size()) offer(done.position, step + 1);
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

std::string Session::apply(Waiting& done, Reader patch) {
  patched_ = true;
  if (!positions_[done.position].whole_unit)
    return apply_patch(read_patch(patch), done.snapshots[0], *tables_, symbols_);
  std::vector<tree> added;
  std::string refusal = apply_module_patch(patch, done.snapshots, *tables_, symbols_, added);
  tables_->restrictions.forget();
  // A new function has not missed the positions that came before it existed.
  for (tree decl : added)
    for (Position& position : positions_)
      if (!position.reached.empty()) position.reach(function_id(decl));
  return refusal;
}

std::string Session::finish_message() {
  std::string message;
  Writer out(message);
  Ids deferred;
  for (unsigned i = 0; i < positions_.size(); i++) {
    Position& position = positions_[i];
    if (position.after_ipa && flag_generate_lto && !in_lto_p) deferred.push_back(i);
    auto [missed, example] = count_missed(position.reached, position.after_ipa);
    if (!missed) continue;
    Writer entry(out, lk::Finish::f_missed);
    put(entry, lk::Missed::f_position, i);
    put(entry, lk::Missed::f_functions, missed);
    put(entry, lk::Missed::f_example, tables_->name_of(example));
  }
  put(out, lk::Finish::f_deferred, deferred);
  for (Input input : inputs_read())
    put(out, input.tracked ? lk::Finish::f_inputs : lk::Finish::f_untracked_inputs, input.path);
  if (tables_) tables_->put_system_files(out);
  if (checks_) put_searches(out);
  if (pin_) pin_->put_finish(out);
  return message;
}

void Session::finish() {
  if (checks_) stop();
  take_verdict();
}

// Only an error in the source, or a finding, fails a check.
void Session::stop() {
  int own = werrorcount;
  mute_warnings(false);
  if (!seen_error()) take_verdict();
  exit_compiler(seen_error() || werrorcount > own);
}

void Session::take_verdict() {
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
  folded_calls.mark();
  detours.mark();
  for (const Function& function : functions_) keep_alive(function.decl);
  if (pin_) pin_->mark();
}

}  // namespace gimbal
