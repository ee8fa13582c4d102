#include "positions.h"

#include "check.h"
#include "machine.h"
#include "new_calls.h"
#include "patch_edges.h"
#include "session.h"

namespace gimbal {
namespace {

// A name with a star gets no dump file, so the numbers of GCC's own dumps stay as they are.
constexpr pass_data kEarlyPassData = {SIMPLE_IPA_PASS, "*gimbal", OPTGROUP_NONE, TV_PLUGIN_RUN};
constexpr pass_data kFunctionPassData = {GIMPLE_PASS, "*gimbal", OPTGROUP_NONE, TV_PLUGIN_RUN};
constexpr pass_data kRtlPassData = {RTL_PASS, "*gimbal", OPTGROUP_NONE, TV_PLUGIN_RUN};
constexpr pass_data kSummaryPassData = {IPA_PASS, "*gimbal", OPTGROUP_NONE, TV_PLUGIN_RUN};

class EarlyPass : public simple_ipa_opt_pass {
 public:
  explicit EarlyPass(Session& session) : simple_ipa_opt_pass(kEarlyPassData, g), session_(session) {
    static_pass_number = -1;
  }
  unsigned execute(function*) override {
    auto timed = session_.cost.working();
    session_.run_early();
    return 0;
  }

 private:
  Session& session_;
};

class FunctionPass : public gimple_opt_pass {
 public:
  FunctionPass(Session& session, unsigned position)
      : gimple_opt_pass(kFunctionPassData, g), session_(session), position_(position) {
    static_pass_number = -1;
  }
  bool gate(function* fn) override { return is_ready(fn); }
  unsigned execute(function*) override {
    auto timed = session_.cost.working();
    session_.run_at(position_);
    return 0;
  }

 private:
  Session& session_;
  unsigned position_;
};

// Ends a function before RTL. The GIMPLE passes must all run, also those after the last position:
// what they learn of a function changes the callers that come after it.
class LastFunctionPass : public gimple_opt_pass {
 public:
  explicit LastFunctionPass(Session& session)
      : gimple_opt_pass(kFunctionPassData, g), session_(session) {
    static_pass_number = -1;
  }
  unsigned execute(function*) override {
    session_.end_function();
    return skip_code();
  }

 private:
  Session& session_;
};

// Does some of the shim's own work on each function.
template <typename Pass>
class Chore : public Pass {
 public:
  Chore(const pass_data& data, std::function<void()> work) : Pass(data, g), work_(std::move(work)) {
    this->static_pass_number = -1;
  }
  unsigned execute(function*) override {
    work_();
    return 0;
  }

 private:
  std::function<void()> work_;
};

// One for functions in the form that passes work on.
opt_pass* chore(std::function<void()> work) {
  return new Chore<gimple_opt_pass>(kFunctionPassData, [=] {
    if (is_ready(cfun)) work();
  });
}

// Runs when GCC has estimated all functions anew, and before it writes the estimates out for LTO.
class SummaryPass : public ipa_opt_pass_d {
 public:
  SummaryPass()
      : ipa_opt_pass_d(kSummaryPassData, g, summarise, nullptr, nullptr, nullptr, nullptr, nullptr,
                       0, nullptr, nullptr) {
    static_pass_number = -1;
  }

 private:
  static void summarise() {
    cgraph_node* node;
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node) discount_new_calls(node);
  }
};

// One of GCC's passes, and where it stands.
struct Anchor {
  opt_pass* pass;
  opt_pass** list;  // the head of the list that holds it
  std::string name;
  bool after_ipa, ssa_before, ssa_after, nested;
  opt_pass* last = pass;  // of it and the passes that we have put after it
};

class Pipeline {
 public:
  Pipeline() {
    gcc::pass_manager* passes = g->get_passes();
    collect(&passes->all_lowering_passes, false);
    collect(&passes->all_small_ipa_passes, false);
    collect(&passes->all_regular_ipa_passes, false);
    collect(&passes->all_late_ipa_passes, true);
    collect(&passes->all_passes, true);
  }

  Anchor& named(const char* name) {
    return *std::find_if(anchors_.begin(), anchors_.end(),
                         [&](const Anchor& anchor) { return anchor.name == name; });
  }

  // The GIMPLE passes of a name; with no name, the first of the late IPA passes.
  std::vector<Anchor*> instances(const std::string& name) {
    std::vector<Anchor*> found;
    for (Anchor& anchor : anchors_) {
      if (name.empty() && anchor.after_ipa) return {&anchor};
      if (anchor.name == name && anchor.pass->type == GIMPLE_PASS) found.push_back(&anchor);
    }
    return found;
  }

  // The pass at the top of the pipeline that is, or holds, another.
  static Anchor& outermost(Anchor* anchor) {
    while (anchor->nested) anchor--;
    return *anchor;
  }

  Anchor& find(const Position& position) {
    const char *label = position.label.c_str(), *name = position.anchor.c_str();
    unsigned count = 0;
    const Anchor* other_kind = nullptr;
    for (Anchor& anchor : anchors_) {
      if (anchor.name != position.anchor) continue;
      if (anchor.pass->type != GIMPLE_PASS) {
        other_kind = &anchor;
      } else if (++count == std::max(position.instance, 1u)) {
        if (position.before ? anchor.ssa_before : anchor.ssa_after) return anchor;
        fatal_error(UNKNOWN_LOCATION, "gimbal: position %qs: functions are not in SSA form there",
                    label);
      }
    }
    if (count)
      fatal_error(UNKNOWN_LOCATION, "gimbal: position %qs: the last %qs in GCC %s is %<%s#%u%>",
                  label, name, gcc_version.basever, name, count);
    if (other_kind)
      fatal_error(UNKNOWN_LOCATION, "gimbal: position %qs: %qs is an %s pass, not a GIMPLE pass",
                  label, name, other_kind->pass->type == RTL_PASS ? "RTL" : "IPA");
    fatal_error(UNKNOWN_LOCATION, "gimbal: position %qs: GCC %s has no pass %qs; did you mean %qs?",
                label, gcc_version.basever, name, nearest(name));
  }

 private:
  void collect(opt_pass** list, bool after_ipa, bool nested = false) {
    for (opt_pass* pass = *list; pass; pass = pass->next) {
      // What follows a space is the name that dumps use.
      const char* name = pass->name ? pass->name : "";
      if (const char* space = strchr(name, ' ')) name = space + 1;
      bool ssa_before = ssa_;
      ssa_ = (ssa_ || (pass->properties_provided & PROP_ssa)) && pass->type != RTL_PASS;
      anchors_.push_back(
          {pass, list, name + (name[0] == '*'), after_ipa, ssa_before, ssa_, nested});
      collect(&pass->sub, after_ipa, true);
    }
  }

  const char* nearest(const char* name) const {
    const char* best = "";
    edit_distance_t least = MAX_EDIT_DISTANCE;
    for (const Anchor& anchor : anchors_) {
      if (anchor.pass->type != GIMPLE_PASS || !anchor.ssa_after) continue;
      edit_distance_t distance = get_edit_distance(name, anchor.name.c_str());
      if (distance < least) least = distance, best = anchor.name.c_str();
    }
    return best;
  }

  std::vector<Anchor> anchors_;
  bool ssa_ = false;
};

void insert_pass(Anchor& anchor, bool before, opt_pass* pass) {
  opt_pass** link = &anchor.last->next;
  if (before)
    for (link = anchor.list; *link != anchor.pass;) link = &(*link)->next;
  else
    anchor.last = pass;
  pass->next = std::exchange(*link, pass);
}

// Adds the passes of the PIN hooks that the user named after so many positions.
void splice_pin(Pipeline& pipeline, pin::Hooks& pin, unsigned follows) {
  for (unsigned i = 0; i < pin.list().size(); i++) {
    pin::Hook& hook = pin.list()[i];
    if (!hook.is_pass() || hook.follows != follows) continue;
    std::vector<Anchor*> anchors = pipeline.instances(hook.anchor);
    if (hook.instance > anchors.size() || anchors.empty())
      fatal_error(UNKNOWN_LOCATION, "gimbal: %s: GCC %s has only %u of that pass",
                  hook.label.c_str(), gcc_version.basever, unsigned(anchors.size()));
    if (hook.instance) anchors = {anchors[hook.instance - 1]};
    hook.after_ipa = anchors[0]->after_ipa;
    for (Anchor* anchor : anchors) {
      if (in_lto_p && !anchor->after_ipa) continue;
      // A pass that holds others has no work of its own, and GCC keeps those when it is replaced.
      bool replaces = hook.place == lk::PinHook::kREPLACE && !anchor->pass->sub;
      insert_pass(*anchor, hook.place != lk::PinHook::kAFTER,
                  pin.make_pass(i, replaces ? anchor->pass : nullptr));
    }
  }
}

void splice_chores(Pipeline& pipeline, BlockLabels& labels) {
  for (Anchor* anchor : pipeline.instances("uninit"))
    insert_pass(*anchor, true, chore(silence_doubtful_paths));
  insert_pass(pipeline.named("optimized"), true, chore(drop_unused_catch_labels));
  insert_pass(pipeline.named("expand"), true, chore([&] { labels.prepare_for_rtl(); }));
  if (machine() == lk::Hello::kX86_64 || machine() == lk::Hello::kI386)
    insert_pass(pipeline.named("endbr_and_patchable_area"), true,
                new Chore<rtl_opt_pass>(kRtlPassData, [&] { labels.release(); }));
  if (in_lto_p) return;
  for (Anchor* anchor : pipeline.instances("local-fnsummary"))
    insert_pass(*anchor, false, chore([] {
      discount_new_calls(cgraph_node::get(cfun->decl));
      silence_dead_code();
    }));
  insert_pass(pipeline.named("fnsummary"), false, new SummaryPass);
}

void splice_stop(Pipeline& pipeline, Session& session, const std::vector<Position>& positions) {
  Anchor* last = &pipeline.named("build_ssa_passes");
  for (const Position& position : positions)
    if (!position.early()) last = std::max(last, &pipeline.find(position));
  if (last->after_ipa)
    insert_pass(pipeline.named("expand"), true, new LastFunctionPass(session));
  else
    insert_pass(Pipeline::outermost(last), false,
                new Chore<simple_ipa_opt_pass>(kEarlyPassData, [&] { session.stop(); }));
}

Step read_step(Reader in) {
  Step step;
  while (in.next()) switch (in.tag()) {
      case lk::Step::f_name: step.name = in.get_string(); break;
      case lk::Step::f_rewrites: step.rewrites = in.get_bool(); break;
      case lk::Step::f_asks: step.asks = in.get_bool(); break;
      case lk::Step::f_wants: step.wants = in.get_uint64(); break;
      default: in.skip();
    }
  return step;
}

}  // namespace

std::vector<Position> read_plan(Reader plan) {
  std::vector<Position> positions;
  while (plan.next(lk::Plan::f_positions)) {
    Position& position = positions.emplace_back();
    for (Reader in = plan.get_message(); in.next();) switch (in.tag()) {
        case lk::Position::f_label: position.label = in.get_string(); break;
        case lk::Position::f_anchor: position.anchor = in.get_string(); break;
        case lk::Position::f_instance: position.instance = in.get_uint32(); break;
        case lk::Position::f_before: position.before = in.get_bool(); break;
        case lk::Position::f_whole_unit: position.whole_unit = in.get_bool(); break;
        case lk::Position::f_steps: position.steps.push_back(read_step(in.get_message())); break;
        default: in.skip();
      }
  }
  return positions;
}

bool any_rewrites(const std::vector<Position>& positions) {
  return std::any_of(positions.begin(), positions.end(), [](const Position& position) {
    return std::any_of(position.steps.begin(), position.steps.end(),
                       [](auto& step) { return step.rewrites; });
  });
}

void splice_detours(Detours& detours) {
  Pipeline pipeline;
  insert_pass(pipeline.named("cfg"), true, new Chore<gimple_opt_pass>(kFunctionPassData, [&] {
                if (symtab->state <= CONSTRUCTION) detours.note_current_function();
              }));
}

void splice_passes(Session& session, std::vector<Position>& positions, pin::Hooks* pin,
                   bool stops) {
  Pipeline pipeline;
  // Also when nothing is at `early`: it counts the functions that other positions may miss.
  insert_pass(pipeline.named("build_ssa_passes"), false, new EarlyPass(session));
  for (unsigned i = 0; i < positions.size(); i++) {
    if (pin) splice_pin(pipeline, *pin, i);
    Position& position = positions[i];
    if (position.early()) continue;
    Anchor& anchor = pipeline.find(position);
    position.after_ipa = anchor.after_ipa;
    if (position.after_ipa || !in_lto_p)
      insert_pass(anchor, position.before, new FunctionPass(session, i));
  }
  if (pin) splice_pin(pipeline, *pin, positions.size());
  if (any_rewrites(positions)) splice_chores(pipeline, session.block_labels());
  if (stops) splice_stop(pipeline, session, positions);
}

}  // namespace gimbal
