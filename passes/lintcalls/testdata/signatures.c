#define AS(type, f) ((__typeof__(type)*)f)
struct small { int a, b; };
struct twin { unsigned x, y; };
struct floats { float a, b; };
struct large { long a[8]; };
typedef union { int* i; long* l; } __attribute__((transparent_union)) either;

int two(int, int);
void nothing(void);
long wide(long);
int narrow(char, short);
float single(float);
void pointer(int*);
void takes_small(struct small);
void takes_either(either);
struct large large(void);
int variadic(const char*, ...);
__attribute__((ms_abi)) int foreign(int);
__attribute__((sysv_abi)) int native(int);

int old(a, b, c) char a; float b; char* c; { return a + b + !c; }
int later(), elsewhere();

static int (*const table_entry)(int) = AS(int(int), two);
static int (*never_assigned)(int) = AS(int(int), two);
static int (*assigned)(int) = AS(int(int), two);
void assign(int (*f)(int)) { assigned = f; }

int wrong(int n, struct floats f) {
  AS(int(int), two)(1);                 // want "two: wrong number of arguments: 1, but it takes 2"
  AS(int(int, int, int), two)(1, 2, 3); // want "3, but it takes 2"
  AS(int(void), variadic)();            // want "at least 1"
  AS(int(int, double), two)(1, 2);      // want "wrong type of argument 2: f64, but it takes i32"
  AS(long(int), wide)(1);               // want "argument 1: i32, but it takes i64"
  AS(void(int), pointer)(0);            // want `i32, but it takes \*i32`
  AS(void(struct floats), takes_small)(f); // want "struct floats, but it takes struct small"
  n += AS(int(void), nothing)();        // want "wrong result type: i32, but it returns void"
  n += AS(double(int, int), two)(1, 2); // want "f64, but it returns i32"
  AS(void(void), large)();              // want "void, but it returns struct large"
  AS(int(int), foreign)(1);             // want "has the ms_abi calling convention, but is called with the default"
  ((__attribute__((ms_abi)) int (*)(int, int))two)(1, 2); // want "called with the ms_abi"
  AS(int(const char*, double), variadic)("", 1); // want "it is variadic"

  old(1, 2.0);                          // want "2, but it takes 3"
  old(1, 2, "");                        // want "argument 2: i32, but it takes f64"
  old(1, 2.0, 0);                       // want "argument 3"
  AS(int(int, float, char*), old)(1, 2, ""); // want "f32, but it takes f64"
  later(1);                             // want "1, but it takes 2"
  later(1L, 2);                         // want "i64, but it takes i32"
  AS(float(), single)(1.0f);            // want "f64, but it takes f32"

  int (*p)(int) = AS(int(int), two), (*q)(int) = p;
  if (n) q = AS(int(int), two);
  q(1);                                 // want "two: wrong number"
  table_entry(1);                       // want "two: wrong number"
  return never_assigned(1);             // want "two: wrong number"
}

int right(int n, char c, float f, struct twin t, int (*unknown)(int)) {
  old(c, f, "");
  old('a', 1.0, (void*)0);
  AS(int(int, double, void*), old)(1, 2, 0);
  later(c, 2u);
  elsewhere(1, 2.0);
  AS(int(), narrow)(c, (short)n);
  AS(int(), variadic)("", 1);
  AS(int(int, ...), two)(1, c);
  n += AS(unsigned(unsigned, int), two)(1, 2);
  AS(void(int, int), two)(1, 2);
  AS(void(const void*), pointer)(&n);
  AS(void(struct twin), takes_small)(t);
  AS(void(int*), takes_either)(&n);
  AS(int(int), native)(1);
  foreign(1);
  assigned(1);
  void (*generic)(void) = AS(void(void), two);
  int arity = 2;
  switch (arity) {
    case 1: return AS(int(int), generic)(1);
    case 2: n += AS(int(int, int), generic)(1, 2);
  }
  return (n ? unknown : AS(int(int), two))(1);
}

int later(int a, int b) { return a + b; }
