package pass

import (
	"errors"
	"fmt"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

// MangledNames asks GCC, in one round trip, for the names of types by the Itanium C++ ABI, as
// typeid gives them: "l" for long, "x" for long long, "FiPKcE" for int(const char *). A type has the
// same name in every unit, in C as in C++, whatever typedef it goes by. So wchar_t, a typedef only in C,
// differs between the two. All types without any name are "Ut_". The pass must set Asks.
//
// A function type leaves out noexcept, and its result's qualifiers. A template's instance stands in a longer name as it is, without
// the ABI's abbreviations across it. Under -flto GCC strips types early, and then only numbers
// and the types of functions and calls have names, and only before IPA. A type without a name is an error.
func (c *Context) MangledNames(types ...*ir.Type) ([]string, error) {
	if err := c.mayAsk(); err != nil || len(types) == 0 {
		return nil, err
	}
	var query wire.Query
	for _, t := range types {
		if t.ID() == 0 {
			return nil, fmt.Errorf("the pass has made the type %v, so GCC has no name for it", t)
		}
		query.Questions = append(query.Questions, &wire.Question{Kind: wire.Question_MANGLED_NAME, A: uint32(t.ID()), Function: subject(c.fn)})
	}
	got, err := c.call.Ask(&query)
	if err != nil {
		return nil, err
	}
	if len(got.Names) != len(types) {
		return nil, errors.New("got no answer on the names of types")
	}
	names := make([]string, len(types))
	for n, name := range got.Names {
		if names[n] = string(name); len(name) == 0 {
			return nil, fmt.Errorf("GCC cannot tell the mangled name of %v here", types[n])
		}
	}
	return names, nil
}
