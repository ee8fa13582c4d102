#include <cstdlib>

namespace io {
struct File {
  ~File();
  void open();
};
void open();
} // namespace io

int twice(int);
int twice(long);

int work() {
  io::File file;
  file.open(); // want "'io::File::open'"
  io::open();
  if (twice(1L)) std::abort(); // want "'abort'"
  return twice(1);             // want "'twice'"
}
