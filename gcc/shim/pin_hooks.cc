// Where hooks fire. The conversation is in pin_events.cc.
#include "pin_hooks.h"

#include "names.h"
#include "session.h"

namespace gimbal::pin {
namespace {

constexpr pass_data kHookPassData = {GIMPLE_PASS, "*gimbal", OPTGROUP_NONE, TV_PLUGIN_RUN};
constexpr pass_data kUnitHookPassData = {SIMPLE_IPA_PASS, "*gimbal", OPTGROUP_NONE, TV_PLUGIN_RUN};

template <typename Base>
class HookPass : public Base {
 public:
  HookPass(const pass_data& data, Hooks& hooks, unsigned hook)
      : Base(data, g), hooks_(hooks), hook_(hook) {
    this->static_pass_number = -1;
  }
  unsigned execute(function*) override {
    hooks_.fire(hook_);
    return 0;
  }

 private:
  Hooks& hooks_;
  unsigned hook_;
};

Hook read_hook(Reader in) {
  using namespace lk::PinHook;
  Hook hook;
  while (in.next()) switch (in.tag()) {
      case f_point: hook.point = in.get_uint32(); break;
      case f_label: hook.label = in.get_string(); break;
      case f_anchor: hook.anchor = in.get_string(); break;
      case f_instance: hook.instance = in.get_uint32(); break;
      case f_place: hook.place = in.get_uint32(); break;
      case f_follows: hook.follows = in.get_uint32(); break;
      default: in.skip();
    }
  hook.after_ipa = hook.point == kBEFORE_ALL_PASSES || hook.point == kAFTER_ALL_PASSES ||
                   (hook.is_pass() && hook.anchor.empty());
  return hook;
}

template <unsigned point>
void on_point(void* data, void* hooks) {
  static_cast<Hooks*>(hooks)->fire_all(point, data);
}

void on_gate(void* gate, void* replaced) {
  for (opt_pass* pass : *static_cast<std::vector<opt_pass*>*>(replaced))
    if (pass == current_pass) *static_cast<bool*>(gate) = false;
}

}  // namespace

bool is_wanted(std::string_view digest) { return digest.find("+pin") != digest.npos; }

void put_hello(Writer& hello) {
  using namespace lk::PinHello;
  std::string preprocessor, options, output;
  for (unsigned i = 0; i < save_decoded_options_count; i++) {
    const char* const* words = save_decoded_options[i].canonical_option;
    std::string name = words[0];
    if (name == "-I" || name == "-D")
      preprocessor += name + words[1] + " ";
    else if (name == "-o")
      output = words[1];
    else
      options += name + " ";
    if (name == "-std=gnu90") preprocessor += " " + name + " ";
  }
  Writer out(hello, lk::Hello::f_pin);
  put(out, f_preprocessor, preprocessor);
  put(out, f_options, options);
  put(out, f_output, output);
  for (char** variable = environ; *variable; variable++) put(out, f_environment, *variable);
}

Hooks::Hooks(Session& session, Reader plan) : session_(session) {
  while (plan.next(lk::Plan::f_pin_hooks)) hooks_.push_back(read_hook(plan.get_message()));
}

opt_pass* Hooks::make_pass(unsigned hook, opt_pass* replaced) {
  if (replaced) replaced_.push_back(replaced);
  if (hooks_[hook].anchor.empty())
    return new HookPass<simple_ipa_opt_pass>(kUnitHookPassData, *this, hook);
  return new HookPass<gimple_opt_pass>(kHookPassData, *this, hook);
}

void Hooks::start() {
  using namespace lk::PinHook;
  constexpr std::pair<plugin_event, plugin_callback_func> events[] = {
      {PLUGIN_FINISH_TYPE, on_point<kPARSE_TYPE>},
      {PLUGIN_FINISH_DECL, on_point<kPARSE_DECL>},
      {PLUGIN_FINISH_PARSE_FUNCTION, on_point<kPARSE_FUNCTION>},
      {PLUGIN_ALL_IPA_PASSES_START, on_point<kBEFORE_IPA>},
      {PLUGIN_ALL_IPA_PASSES_END, on_point<kAFTER_IPA>},
      {PLUGIN_EARLY_GIMPLE_PASSES_START, on_point<kBEFORE_EARLY_PASSES>},
      {PLUGIN_EARLY_GIMPLE_PASSES_END, on_point<kAFTER_EARLY_PASSES>},
      {PLUGIN_ALL_PASSES_START, on_point<kBEFORE_ALL_PASSES>},
      {PLUGIN_ALL_PASSES_END, on_point<kAFTER_ALL_PASSES>},
      {PLUGIN_INCLUDE_FILE, on_point<kINCLUDE_FILE>},
  };
  for (auto [event, callback] : events) register_callback("gimbal", event, callback, this);
  if (!replaced_.empty()) register_callback("gimbal", PLUGIN_OVERRIDE_GATE, on_gate, &replaced_);
  if (in_lto_p) return;
  fire_all(kINCLUDE_FILE, const_cast<char*>(main_input_filename));
  fire_all(kPRAGMAS);
}

void Hooks::fire_all(unsigned point, void* data) {
  if (data == error_mark_node) return;  // C++ has tried a parse that it will take back
  for (unsigned i = 0; i < hooks_.size(); i++)
    if (hooks_[i].point == point) fire(i, data);
}

void Hooks::put_finish(Writer& finish) {
  Writer out(finish, lk::Finish::f_pin);
  auto& functions = session_.functions_;
  auto compiled = [](auto& function) { return function.before_ipa || function.after_ipa; };
  put(out, lk::PinFinish::f_functions, std::count_if(functions.begin(), functions.end(), compiled));
  Ids deferred;
  for (unsigned i = 0; i < hooks_.size(); i++) {
    Hook& hook = hooks_[i];
    if (hook.after_ipa && flag_generate_lto && !in_lto_p) deferred.push_back(i);
    if (hook.anchor.empty()) continue;
    auto [missed, example] = session_.count_missed(hook.reached, hook.after_ipa);
    if (!missed) continue;
    Writer entry(out, lk::PinFinish::f_missed);
    put(entry, lk::PinMissed::f_hook, i);
    put(entry, lk::PinMissed::f_functions, missed);
    put(entry, lk::PinMissed::f_example, scoped_name(example));
  }
  put(out, lk::PinFinish::f_deferred, deferred);
}

}  // namespace gimbal::pin
