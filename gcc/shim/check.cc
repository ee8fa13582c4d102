#include "check.h"

// lto1 has no preprocessor.
#pragma GCC visibility push(default)
extern cpp_reader* parse_in __attribute__((weak));
cpp_dir* get_added_cpp_dirs(incpath_kind) __attribute__((weak));
cpp_callbacks* cpp_get_callbacks(cpp_reader*) __attribute__((weak));
cpp_buffer* cpp_get_buffer(cpp_reader*) __attribute__((weak));
_cpp_file* cpp_get_file(cpp_buffer*) __attribute__((weak));
const char* cpp_get_path(_cpp_file*) __attribute__((weak));
#pragma GCC visibility pop

namespace gimbal {
namespace {

// libcpp's callbacks take no argument of ours.
std::set<std::string> searched_directories, searched_names, searched_beside;

std::string join_path(std::string directory, const char* name) {
  if (!directory.empty() && directory.back() != '/') directory += '/';
  return directory + name;
}

// A name in quotes is first looked for beside the file that has it.
void note_beside(const char* file, const char* name) {
  if (!IS_ABSOLUTE_PATH(name))
    searched_beside.insert(join_path(std::string(file, lbasename(file)), name));
}

// This also sees -include and __has_include, which do not say whether their name has quotes.
char* on_search(const char* name, cpp_dir* directory) {
  if (searched_names.insert(name).second)
    note_beside(LINEMAPS_LAST_ORDINARY_MAP(line_table)->to_file, name);
  return xstrdup(join_path(directory->name, name).c_str());
}

void on_include(cpp_reader* reader, location_t, const unsigned char*, const char* name, int angled,
                const cpp_token**) {
  if (!angled) note_beside(cpp_get_path(cpp_get_file(cpp_get_buffer(reader))), name);
}

}  // namespace

void mute_warnings(bool mute) {
#if GCCPLUGIN_VERSION_MAJOR >= 14
  global_dc->m_inhibit_warnings = mute || inhibit_warnings;
#else
  global_dc->dc_inhibit_warnings = mute || inhibit_warnings;
#endif
}

void watch_searches() {
  if (!&parse_in) return;
  cpp_callbacks* callbacks = cpp_get_callbacks(parse_in);
  callbacks->valid_pch = nullptr;
  callbacks->include = on_include;
  for (cpp_dir* directory = get_added_cpp_dirs(INC_QUOTE); directory; directory = directory->next) {
    directory->construct = on_search;
    searched_directories.insert(directory->name);
  }
  // GCC has dropped the directories that do not exist yet.
  for (unsigned i = 1; i < save_decoded_options_count; i++)
    for (size_t option : {OPT_I, OPT_iquote, OPT_isystem, OPT_idirafter})
      if (save_decoded_options[i].opt_index == option)
        searched_directories.insert(save_decoded_options[i].arg);
}

void put_searches(Writer& finish) {
  using namespace lk::Finish;
  for (auto& path : searched_directories) put(finish, f_searched_directories, path);
  for (auto& name : searched_names) put(finish, f_searched_names, name);
  for (auto& path : searched_beside) put(finish, f_searched_beside, path);
}

unsigned skip_code() {
  // One RTL pass tells later functions something: that this one throws nothing.
  bool throws = false;
  basic_block bb;
  FOR_EACH_BB_FN (bb, cfun)
    each_real_stmt(bb, [&](gimple* stmt) { throws |= stmt_can_throw_external(cfun, stmt); });
  if (!throws && cgraph_node::get(cfun->decl)->get_availability() >= AVAIL_AVAILABLE)
    TREE_NOTHROW(cfun->decl) = 1;
  TREE_ASM_WRITTEN(cfun->decl) = 1;
  debug_hooks = &do_nothing_debug_hooks;
  // GCC makes a sanitizer's constructor last, and leaves it current twice over. It can discard only
  // a function that has no other under it.
  if (symtab->state == FINISHED) {
    function* fn = cfun;
    pop_cfun();
    set_cfun(nullptr);
    current_function_decl = nullptr;
    push_cfun(fn);
  }
  return TODO_discard_function;
}

void exit_compiler(bool failed) {
  mute_warnings(true);
  lang_hooks.finish();  // writes the dependencies
  diagnostic_finish(global_dc);
  exit(failed ? FATAL_EXIT_CODE : SUCCESS_EXIT_CODE);
}

}  // namespace gimbal
