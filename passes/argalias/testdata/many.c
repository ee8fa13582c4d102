#define SIX(form, x) form(x##0), form(x##1), form(x##2), form(x##3), form(x##4), form(x##5)
#define ALL(form) SIX(form, a), SIX(form, b), SIX(form, c)
#define POINTER(x) int *x
#define NAME(x) x
#define ADDRESS(x) &x

static void inner(ALL(POINTER)) {} // want "another parameter: a0, .*, b5, c4, c5$" "a global"

static void outer(ALL(POINTER)) { inner(ALL(NAME)); } // want "another parameter: a0, .*, b5, c4, c5$" "a global"

void f(void) {
  int ALL(NAME);
  outer(SIX(ADDRESS, a), SIX(ADDRESS, b), &c0, &c0, &c2, &c2, &c4, 0);
}
