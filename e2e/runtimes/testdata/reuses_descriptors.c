// Like a daemon, the program leaves its directory, and fills the descriptors with a file of its own.
#include <fcntl.h>
#include <unistd.h>

static char* later(char* text) { return text + 1; }

int main(int argc, char** argv) {
  int own = open("own", O_WRONLY | O_CREAT, 0666);
  if (chdir("/")) return 1;
  for (int fd = own + 1; fd < 600; fd++) dup2(own, fd);
  return !later(argv[0]);
}
