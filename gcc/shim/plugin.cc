// The plugin's entry point: its arguments, and the events that drive a Session.
#include "attributes.h"
#include "check.h"
#include "fit.h"
#include "gcc.h"
#include "inputs.h"
#include "launch.h"
#include "session.h"

namespace gimbal {
namespace {

struct Plugin {
  std::string socket, digest;
  const plugin_name_args* pin = nullptr;  // set in libpin_gcc_client.so
  Session* session = nullptr;             // none if this compiler makes no code
  bool checks = false;                    // for `gimbal check`
  Cost cost;
};

bool has_option(const char* prefix) {
  for (unsigned i = 1; i < save_decoded_options_count; i++) {
    const char* text = save_decoded_options[i].orig_option_with_args_text;
    if (text && strncmp(text, prefix, strlen(prefix)) == 0) return true;
  }
  return false;
}

// GCC records its options in debug data and LTO sections, where ours would change the object.
void hide_own_options(const plugin_name_args& plugin) {
  auto hide = [](auto is_ours) {
    cl_decoded_option* first = save_decoded_options;
    save_decoded_options_count =
        std::remove_if(first, first + save_decoded_options_count, is_ours) - first;
  };
  std::string argument = std::string(plugin.base_name) + "-";
  hide([&](const cl_decoded_option& option) {
    if (option.opt_index == OPT_fplugin_arg_)
      return std::string_view(option.arg).substr(0, argument.size()) == argument;
    return option.opt_index == OPT_fplugin_ &&
           (!strcmp(option.arg, plugin.full_name) || !strcmp(option.arg, plugin.base_name));
  });
  // The driver adds this one along with any plugin.
  const char* given = getenv("COLLECT_GCC_OPTIONS");
  if (!has_option("-fplugin") && !(given && strstr(given, "'-iplugindir")))
    hide([](const cl_decoded_option& option) { return option.opt_index == OPT_iplugindir_; });
}

bool makes_code() {
  bool merges_lto = in_lto_p && flag_incremental_link == INCREMENTAL_LINK_LTO;
  return !flag_syntax_only && !flag_wpa && !merges_lto && !has_option("-E") &&
         !has_option("--output-pch");
}

void on_start_unit(void*, void* data) {
  Plugin& plugin = *static_cast<Plugin*>(data);
  if (!makes_code()) return;
  if (!plugin.pin && plugin.socket.empty())
    fatal_error(
        UNKNOWN_LOCATION,
        "gimbal: no engine to talk to: build under %<gimbal run%>, or set %<GIMBAL_SOCKET%>");
  auto timed = plugin.cost.working();
  plugin.session = new Session(plugin.pin ? reach_pin_engine(*plugin.pin, plugin.cost)
                                          : Link(reach_engine(plugin.socket), plugin.cost),
                               plugin.cost, plugin.digest, plugin.checks);
}

template <auto method>
void on_event(void*, void* data) {
  Session* session = static_cast<Plugin*>(data)->session;
  if (!session) return;
  auto timed = session->cost.working();
  (session->*method)();
}

// GCC's collector may run while another event is timed.
void on_marking(void*, void* data) {
  if (Session* session = static_cast<Plugin*>(data)->session) session->mark();
}

void on_finish(void* event, void* data) {
  on_event<&Session::finish>(event, data);
  if (Session* session = static_cast<Plugin*>(data)->session) session->cost.write();
}

template <auto method>
void on_parsed(void* decl, void* data) {
  Session* session = static_cast<Plugin*>(data)->session;
  if (session && decl && !seen_error()) (session->folded_calls.*method)(static_cast<tree>(decl));
}

// Of the parser's events only this does enough to be worth timing.
void on_body(void* decl, void* data) {
  auto timed = static_cast<Plugin*>(data)->cost.working();
  on_parsed<&FoldedCalls::end_body>(decl, data);
}

void on_attributes(void*, void* data) { register_attributes(static_cast<Plugin*>(data)->digest); }

// Protozero throws on a malformed message, and GCC's frames cannot be unwound.
[[noreturn]] void on_uncaught() { protocol_error("it is malformed, or too large for memory"); }

}  // namespace
}  // namespace gimbal

#pragma GCC visibility push(default)

int plugin_is_GPL_compatible;

int plugin_init(plugin_name_args* info, plugin_gcc_version* version) {
  using namespace gimbal;
  if (!fits_compiler(*version)) return 1;
  Plugin* plugin = new Plugin;
  if (const char* socket = getenv("GIMBAL_SOCKET")) plugin->socket = socket;
  if (is_pin_client()) {
    plugin->pin = info;
    plugin->digest = "+pin";
  }
  for (int i = 0; !plugin->pin && i < info->argc; i++) {
    std::string_view key = info->argv[i].key;
    if (key == "check") {
      plugin->checks = true;
      mute_warnings(true);
      continue;
    }
    if (key != "socket" && key != "digest") {
      error("gimbal: unknown plugin argument %qs", info->argv[i].key);
      return 1;
    }
    if (const char* value = info->argv[i].value)
      (key == "socket" ? plugin->socket : plugin->digest) = value;
  }
  // What WPA writes is only for the next stage, and -flto-incremental takes it as its cache's key.
  if (!flag_wpa) hide_own_options(*info);
  std::set_terminate(on_uncaught);

  auto on = [&](plugin_event event, plugin_callback_func callback) {
    register_callback(info->base_name, event, callback, plugin);
  };
  // GCC aborts if both libpin_gcc_client.so and gimbal.so register it.
  if (!plugin->pin) on(PLUGIN_ATTRIBUTES, on_attributes);
  on(PLUGIN_START_UNIT, on_start_unit);
  on(PLUGIN_FINISH_DECL, on_parsed<&FoldedCalls::declared>);
  on(PLUGIN_START_PARSE_FUNCTION, on_parsed<&FoldedCalls::start_body>);
  on(PLUGIN_PRE_GENERICIZE, on_body);
  on(PLUGIN_ALL_IPA_PASSES_START, on_event<&Session::start_ipa>);
  on(PLUGIN_ALL_IPA_PASSES_END, on_event<&Session::end_ipa>);
  on(PLUGIN_ALL_PASSES_END, on_event<&Session::end_function>);
  on(PLUGIN_FINISH_UNIT, on_finish);
  if (has_option("-E") && !has_option("-lang-asm")) mark_output_for_ccache(info->base_name);
  on(PLUGIN_GGC_MARKING, on_marking);
  return 0;
}

#pragma GCC visibility pop
