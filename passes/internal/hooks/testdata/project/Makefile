# An ordinary build, which knows nothing of gimbal. Each copy of part.c is a module of another kind.
CFLAGS = -Wall -Wextra -Werror -fchecking -fPIC -pthread $(EXTRA)

dynamic: main.o object.o libarchive.a libshared.so plugin.so
	$(CXX) $(CFLAGS) -Wl,--gc-sections main.o object.o -L. -larchive -lshared -ldl -Wl,-rpath,'$$ORIGIN' -o program

static: CFLAGS += -DSTATIC
static: main.o object.o libarchive.a shared.o plugin.o
	$(CC) $(CFLAGS) -static main.o object.o shared.o plugin.o -L. -larchive -o program

object.o: part.c
	$(CXX) $(CFLAGS) -DPART=object -c -x c++ $< -o $@
archive.o shared.o plugin.o: part.c
	$(CC) $(CFLAGS) -DPART=$(basename $@) -c $< -o $@
libarchive.a: archive.o
	$(AR) rc $@ $^
libshared.so: shared.o
	$(CC) $(CFLAGS) -shared -Wl,--no-undefined,-Bsymbolic $^ -o $@
plugin.so: plugin.o
	$(CC) $(CFLAGS) -shared -Wl,--no-undefined $^ -o $@
