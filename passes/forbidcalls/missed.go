package forbidcalls

import (
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/ir"
)

// The C library's functions that its headers may define as macros, which leave no call.
const macros = " assert isalnum isalpha isascii isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper isxdigit" +
	" toascii tolower toupper htonl htons ntohl ntohs setjmp sigsetjmp va_arg va_copy va_end va_start" +
	" fpclassify isfinite isinf isnan isnormal signbit strdupa strndupa fread_unlocked fwrite_unlocked "

// Those that GCC can evaluate. The mathematical ones also come with f and l at the end.
const (
	evaluated = " abs labs llabs imaxabs ffs ffsl ffsll bcmp memchr memcmp index rindex strcasecmp strchr strcmp strcspn strlen" +
		" strncasecmp strncmp strpbrk strrchr strspn strstr isascii isdigit toascii "
	mathematical = " acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 expm1 fabs fdim floor" +
		" fma fmax fmin fmod frexp hypot ilogb ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround modf nan nearbyint" +
		" nextafter pow remainder remquo rint round scalbn sin sinh sqrt tan tanh tgamma trunc "
)

// mayBeMissed says why a call may leave no trace that a plugin can see, or nothing.
func mayBeMissed(name string, unit *ir.Unit) string {
	in := func(list, name string) bool { return strings.Contains(list, " "+name+" ") }
	forms := []string{name, strings.TrimSuffix(name, "f"), strings.TrimSuffix(name, "l")}
	switch language := unit.Language(); {
	case in(macros, name):
		return "it may be a macro"
	case strings.Contains(language, "++") && (in(evaluated, name) || slices.ContainsFunc(forms, func(form string) bool { return in(mathematical, form) })):
		return "C++ evaluates one with constant arguments"
	}
	return ""
}
