// The socket to the engine. Every failure here ends the compiler with a message.
#pragma once

#include "cost.h"
#include "gcc.h"

namespace gimbal {

class Link {
 public:
  Link(int connected, Cost& cost) : fd_(connected), cost_(cost) { watch(); }

  // Queues one field of ToEngine. It leaves when enough has gathered, or when we wait.
  void send(unsigned field, std::string_view message);
  void flush();

  // Waits for a ToShim and says which field it has. `message` lasts until the next call.
  unsigned receive(std::string& message);
  std::string expect(unsigned field);
  // Ends the compiler, once the engine has counted the unit as failed.
  [[noreturn]] void give_up();

  // Stops watching for the engine's death in the background.
  void unwatch();
  void close();

 private:
  void watch();
  void read_some(int flags);
  size_t whole_frame() const;

  int fd_;
  Cost& cost_;
  std::string out_, in_;
  size_t consumed_ = 0;  // of in_
};

// Returns a connected socket, or -1 with errno set.
int connect_to(const std::string& path);
// The same, but a failure ends the compiler.
int reach_engine(const std::string& path);

[[noreturn]] void protocol_error(const char* what);

}  // namespace gimbal
