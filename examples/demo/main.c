#include "calc.h"

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++)
    report(argv[i], evaluate(argv[i]));
  return 0;
}
