#include <cstdio>
#include <string>
#include <typeinfo>
#include <vector>

namespace net { struct socket { struct address {}; }; enum class state { open }; }
namespace { struct hidden {}; }

#define SUBJECT(id, ...) extern "C" __attribute__((used)) void id(__VA_ARGS__) noexcept {} \
	static int show_##id = printf(#id " %s\n", typeid(void(__VA_ARGS__)).name());

SUBJECT(nested, net::socket &, net::socket::address *, const net::socket &, net::state, net::socket::address &&)
SUBJECT(characters, wchar_t, char16_t, char32_t, bool, decltype(nullptr), unsigned __int128)
SUBJECT(instance, std::vector<int>)
SUBJECT(anonymous, hidden *, hidden)
SUBJECT(member, int net::socket::*)
SUBJECT(variadic, ...)
SUBJECT(many, char *, short *, int *, long *, float *, double *, bool *, void *, char **, short **, int **, long **, long **, int **)
int main() {}
