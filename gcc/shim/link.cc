#include "link.h"

namespace gimbal {
namespace {

constexpr size_t kMaxFrame = size_t{256} << 20;
constexpr size_t kBatch = 64 << 10;
constexpr size_t kHeader = 4;

// A signal handler can be given no argument.
volatile sig_atomic_t watched_fd = -1;

// Ends a compiler that is busy, and might otherwise work for minutes on a lost unit.
void on_socket_event(int) {
  int saved = errno;
  pollfd socket = {watched_fd, POLLRDHUP, 0};
  if (poll(&socket, 1, 0) > 0 && (socket.revents & (POLLRDHUP | POLLHUP))) {
    static const char text[] = "gimbal: fatal error: lost the connection to the engine\n";
    [[maybe_unused]] ssize_t written = write(STDERR_FILENO, text, sizeof text - 1);
    _exit(FATAL_EXIT_CODE);
  }
  errno = saved;
}

// Nor can an exit handler. This is the socket until the engine has first answered.
int unanswered_fd = -1;

// A compiler that meets an error may exit before the engine has read its hello, and the build
// might then end without knowing of it.
void await_first_answer() {
  pollfd socket = {unanswered_fd, POLLIN, 0};
  if (socket.fd >= 0) TEMP_FAILURE_RETRY(poll(&socket, 1, 10'000));
}

[[noreturn]] void engine_lost() {
  watched_fd = -1;
  fatal_error(UNKNOWN_LOCATION, "gimbal: lost the connection to the engine");
}

[[noreturn]] void frame_too_large(const char* direction, size_t size) {
  fatal_error(UNKNOWN_LOCATION,
              "gimbal: a message of %lu bytes %s the engine is over the limit of 256 MiB",
              static_cast<unsigned long>(size), direction);
}

}  // namespace

void protocol_error(const char* what) {
  fatal_error(UNKNOWN_LOCATION, "gimbal: bad message from the engine: %s", what);
}

int connect_to(const std::string& path) {
  sockaddr_un address = {};
  address.sun_family = AF_UNIX;
  if (path.size() >= sizeof address.sun_path)
    fatal_error(UNKNOWN_LOCATION, "gimbal: the socket path %qs is too long", path.c_str());
  path.copy(address.sun_path, path.size());
  int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  auto* name = reinterpret_cast<sockaddr*>(&address);
  if (fd < 0 || TEMP_FAILURE_RETRY(connect(fd, name, sizeof address)) == 0) return fd;
  close(fd);
  return -1;
}

int reach_engine(const std::string& path) {
  int fd = connect_to(path);
  if (fd < 0)
    fatal_error(UNKNOWN_LOCATION, "gimbal: cannot reach the engine at %qs: %m", path.c_str());
  return fd;
}

void Link::watch() {
  struct sigaction action = {};
  action.sa_handler = on_socket_event;
  action.sa_flags = SA_RESTART;
  watched_fd = unanswered_fd = fd_;
  atexit(await_first_answer);
  sigaction(SIGIO, &action, nullptr);
  fcntl(fd_, F_SETOWN, getpid());
  fcntl(fd_, F_SETFL, O_ASYNC);
  on_socket_event(SIGIO);
}

void Link::unwatch() {
  watched_fd = -1;
  fcntl(fd_, F_SETFL, 0);
}

void Link::close() { ::close(fd_); }

void Link::send(unsigned field, std::string_view message) {
  size_t start = out_.size(), size = message.size();
  if (size > kMaxFrame) frame_too_large("to", size);
  out_.append(kHeader, '\0');
  Writer(out_).add_bytes(field, message.data(), size);
  size = out_.size() - start - kHeader;
  if (size > kMaxFrame) frame_too_large("to", size);
  for (size_t i = 0; i < kHeader; i++) out_[start + i] = static_cast<char>(size >> 8 * i);
  if (out_.size() >= kBatch) flush();
}

void Link::flush() {
  for (size_t sent = 0; sent < out_.size();) {
    ssize_t n = ::send(fd_, out_.data() + sent, out_.size() - sent, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (n >= 0) {
      sent += n;
      continue;
    }
    if (errno != EAGAIN && errno != EINTR) engine_lost();
    // The engine may itself be blocked writing to us.
    auto timed = cost_.waiting();
    pollfd socket = {fd_, POLLIN | POLLOUT, 0};
    if (poll(&socket, 1, -1) > 0 && (socket.revents & POLLIN)) read_some(MSG_DONTWAIT);
  }
  out_.clear();
}

void Link::read_some(int flags) {
  in_.erase(0, consumed_);
  consumed_ = 0;
  unanswered_fd = -1;
  char buffer[kBatch];
  ssize_t n = recv(fd_, buffer, sizeof buffer, flags);
  if (n > 0)
    in_.append(buffer, n);
  else if (n == 0 || (errno != EAGAIN && errno != EINTR))
    engine_lost();
}

// The length of the next frame with its header, or 0 if some of it is still to come.
size_t Link::whole_frame() const {
  size_t have = in_.size() - consumed_, size = 0;
  if (have < kHeader) return 0;
  for (size_t i = 0; i < kHeader; i++)
    size |= size_t{static_cast<unsigned char>(in_[consumed_ + i])} << 8 * i;
  if (size > kMaxFrame) frame_too_large("from", size);
  return have >= kHeader + size ? kHeader + size : 0;
}

unsigned Link::receive(std::string& message) {
  if (!whole_frame()) flush();
  while (!whole_frame()) {
    auto timed = cost_.waiting();
    read_some(0);
  }
  size_t size = whole_frame();
  Reader frame(in_.data() + consumed_ + kHeader, size - kHeader);
  consumed_ += size;
  if (!frame.next() || frame.wire_type() != protozero::pbf_wire_type::length_delimited)
    protocol_error("it is of no known kind");
  unsigned field = frame.tag();
  message = frame.get_bytes();
  if (field == lk::ToShim::f_abort) fatal_error(UNKNOWN_LOCATION, "%s", message.c_str());
  return field;
}

void Link::give_up() {
  send(lk::ToEngine::f_refused, "");
  for (std::string unwanted;;) receive(unwanted);
}

std::string Link::expect(unsigned field) {
  std::string message;
  if (receive(message) != field) protocol_error("it came out of turn");
  return message;
}

}  // namespace gimbal
