#include <cstdlib>
#include <iostream>
#include <sstream>
#include <string>

struct Job {
  explicit Job(const char *command) : command_(command) {}
  void run() const { std::system(command_); } // want `by way of members`
  const char *command_;
};

void members() { Job(std::getenv("A")).run(); }
void harmless_member() { Job("true").run(); }

static void start(int) {}
static void start(const std::string &command) { std::system(command.c_str()); } // want `by way of appended`

void appended() {
  std::string command = "ls ";
  start(command);
  start(1);
  command += std::getenv("A");
  start(command);
}

std::string setting() { return std::getenv("A"); }

void joined() {
  std::string command = "ls " + setting() + " -l";
  std::system(command.c_str()); // want `from getenv`
  command = "true";
  std::system(command.c_str());
}

void streams() {
  std::string word;
  std::cin >> word;
  std::ostringstream dirty, clean;
  dirty << "ls " << 1 << word;
  std::system(dirty.str().c_str()); // want `from std::operator>>`
  clean << "kill " << std::getchar();
  std::system(clean.str().c_str());
  std::system(("kill " + std::to_string(std::getchar())).c_str());
}
