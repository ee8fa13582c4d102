#include "inputs.h"

namespace gimbal {

std::string read_file(const std::string& path) {
  std::string text;
  struct stat info;
  if (stat(path.c_str(), &info) != 0 || !S_ISREG(info.st_mode)) return text;
  int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return text;
  char buffer[1 << 16];
  for (ssize_t n; (n = read(file, buffer, sizeof buffer)) > 0;) text.append(buffer, n);
  close(file);
  return text;
}

namespace {

// A script may stand between ccache and the driver.
bool runs_under_ccache() {
  std::string pid = std::to_string(getppid());
  for (int generation = 0; generation < 3; generation++) {
    std::string status = read_file("/proc/" + pid + "/status");
    size_t line = status.find("\nPPid:");
    if (line == std::string::npos) return false;
    pid = std::to_string(atoi(status.c_str() + line + strlen("\nPPid:")));
    char program[PATH_MAX] = {};
    if (readlink(("/proc/" + pid + "/exe").c_str(), program, sizeof program - 1) > 0 &&
        strcmp(lbasename(program), "ccache") == 0)
      return true;
  }
  return false;
}

const char* output_option() {
  for (unsigned i = 1; i < save_decoded_options_count; i++)
    if (save_decoded_options[i].opt_index == OPT_o) return save_decoded_options[i].arg;
  return nullptr;
}

void append_checksum(void*, void* standard_output) {
  size_t sum = 0;
  for (Input input : inputs_read())
    sum = sum * 31 + std::hash<std::string>()(read_file(input.path));
  const char* path = output_option();
  int file = path ? open(path, O_WRONLY | O_APPEND) : reinterpret_cast<intptr_t>(standard_output);
  dprintf(file, "/* gimbal %zx */\n", sum);
  close(file);
}

}  // namespace

std::vector<Input> inputs_read() {
  std::vector<Input> inputs;
  if (in_lto_p) return inputs;
  std::unordered_set<std::string_view> seen;
  for (unsigned i = 0; i < LINEMAPS_ORDINARY_USED(line_table); i++) {
    const line_map_ordinary* map = LINEMAPS_ORDINARY_MAP_AT(line_table, i);
    const char* path = map->to_file;
    if (map->reason != LC_ENTER || !path || !path[0] || path[0] == '<') continue;
    // Kconfig's builds compile again only the units that use an option which has changed.
    if (seen.insert(path).second)
      inputs.push_back({path, !map->sysp && strcmp(lbasename(path), "autoconf.h") != 0});
  }
  return inputs;
}

void mark_output_for_ccache(const char* plugin_name) {
  const char* options = getenv("COLLECT_GCC_OPTIONS");
  if (!options || !strstr(options, "'-E'") || !runs_under_ccache()) return;
  // GCC closes its output before the event.
  intptr_t standard_output = dup(STDOUT_FILENO);
  register_callback(plugin_name, PLUGIN_FINISH, append_checksum,
                    reinterpret_cast<void*>(standard_output));
}

}  // namespace gimbal
