extern "C" int printf(const char*, ...);

long remaining(const void*, long expected) { return expected; }

#define SIZE(p, expected) printf("%s: %ld\n", #p, remaining(p, expected))

struct Plain {
  int a, b, c;
};

// Its destructor makes it travel as an address.
struct Owner {
  int a, b, c;
  ~Owner() {}
};

void take(Plain plain, Owner owner, Owner& some) {
  SIZE(&plain.b, 8);
  SIZE(&owner, 12);
  SIZE(&owner.c, 4);
  SIZE(&some, -1);
}

int main() {
  Owner owner;
  take({}, owner, owner);
  SIZE(new Plain, 12);
  SIZE(new short[5], 10);
}
