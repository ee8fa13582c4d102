#include "launch.h"

namespace gimbal {
namespace {

// gcc/flags.go overwrites this in a copy of the shim: words that end in NUL, then an empty one.
volatile char launch_command[8192] = "the command that starts an engine goes here";

// An attempt fails only if an engine exits just as we come.
constexpr int kAttempts = 100;

// The kernel's answer, as the engine gets it; under fakeroot geteuid says 0.
uid_t user() { return syscall(SYS_geteuid); }

std::vector<std::string> launch_words() {
  std::vector<std::string> words;
  for (const volatile char* at = launch_command; *at; at++)
    for (words.emplace_back(); *at; at++) words.back() += *at;
  return words;
}

// Compilers share an engine if they would start the same one, and see the same files.
std::string engine_socket(const std::vector<std::string>& command) {
  std::string key;
  for (const std::string& word : command) key += word + '\0';
  struct stat file = {};
  if (stat(command[0].c_str(), &file) != 0)
    fatal_error(UNKNOWN_LOCATION,
                "gimbal: this plugin needs %qs: %m; %<gimbal flags --pin%> makes a new one",
                command[0].c_str());
  key += std::to_string(file.st_ino) + ' ' + std::to_string(file.st_mtim.tv_sec) + ' ' +
         std::to_string(file.st_mtim.tv_nsec);
  for (const char* view : {"/", "/proc/self/ns/mnt"})
    if (stat(view, &file) == 0)
      key += ' ' + std::to_string(file.st_dev) + ' ' + std::to_string(file.st_ino);

  const char* chosen = getenv("GIMBAL_RUNTIME_DIR");
  std::string directory = chosen && *chosen ? chosen : "/tmp/gimbal-" + std::to_string(user());
  return directory + "/pin-" + std::to_string(std::hash<std::string>()(key));
}

// Returns a connection that an engine of ours has undertaken to serve, or -1. The engine says so
// with one byte; until then it may exit for being idle.
int try_engine(const std::string& path) {
  int fd = connect_to(path);
  if (fd < 0) return -1;
  ucred peer = {};
  socklen_t size = sizeof peer;
  if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid != user())
    fatal_error(UNKNOWN_LOCATION, "gimbal: %qs belongs to another user: set %<GIMBAL_RUNTIME_DIR%>",
                path.c_str());
  char greeting;
  if (TEMP_FAILURE_RETRY(read(fd, &greeting, 1)) == 1) return fd;
  close(fd);
  return -1;
}

// The command ends once the socket listens, or has said on stderr why it does not.
void launch(std::vector<std::string> command) {
  std::vector<char*> argv;
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  pid_t child;
  if ((errno = posix_spawn(&child, argv[0], nullptr, nullptr, argv.data(), environ)) != 0)
    fatal_error(UNKNOWN_LOCATION, "gimbal: cannot run %qs: %m", argv[0]);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  if (status != 0) fatal_error(UNKNOWN_LOCATION, "gimbal: cannot start the engine");
}

int connect_or_launch() {
  std::vector<std::string> command = launch_words();
  std::string socket = engine_socket(command);
  command.push_back(socket);
  for (int attempt = 0; attempt < kAttempts; attempt++) {
    if (int fd = try_engine(socket); fd >= 0) return fd;
    launch(command);
  }
  fatal_error(UNKNOWN_LOCATION,
              "gimbal: the engine at %qs keeps exiting; crashes.log beside it may say why",
              socket.c_str());
}

}  // namespace

bool is_pin_client() { return launch_command[0] == '/'; }

Link reach_pin_engine(const plugin_name_args& plugin, Cost& cost) {
  std::string message;
  Writer out(message);
  put(out, lk::Launch::f_directory, getpwd());
  for (int i = 0; i < plugin.argc; i++) {
    const plugin_argument& argument = plugin.argv[i];
    out.add_bytes(lk::Launch::f_arguments,
                  std::string(argument.key) + '=' + (argument.value ? argument.value : ""));
  }
  Link link(connect_or_launch(), cost);
  link.send(lk::ToEngine::f_launch, message);

  std::string admitted = link.expect(lk::ToShim::f_admitted);
  for (Reader in(admitted); in.next(lk::Admitted::f_warnings);)
    fprintf(stderr, "gimbal: warning: %s\n", in.get_string().c_str());
  return link;
}

}  // namespace gimbal
