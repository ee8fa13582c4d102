package runtimes_test

import (
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestDeclarationThatFitsIsTaken(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.GCC(t).CC)
	passes := ""
	for _, options := range []string{"name=take,as=text-long", "name=take_more,as=variadic", "name=total,as=long", "name=table,as=4-longs", "name=cell,as=long"} {
		passes += " " + use(t, options)
	}
	p.compile(passes, "empty.c").OK().Quiet()
	testenv.Equal(t, "output", p.output(), "text\ntext 7\n")
}

func TestDeclarationThatDoesNotFitIsRefused(t *testing.T) {
	t.Parallel()
	refusals := map[string]string{
		"name=per_thread,as=int":   "it is thread-local: mark it so",
		"name=gret":                `its runtime does not define gret; did you mean "greet"?`,
		"name=calls,as=int":        "calls is static in its runtime",
		"name=greet,as=result":     "it returns nothing",
		"name=greet,as=long":       "it is a function",
		"name=total":               "it is a variable",
		"name=total,as=int":        "it holds an integer of 64 bits",
		"name=statistics,as=long":  "it holds a float of 64 bits",
		"name=limit,as=long":       "it stores to limit, which is const",
		"name=table,as=5-longs":    "it has 32 bytes, not 40",
		"name=take,as=text":        "the number of its parameters is 2",
		"name=take,as=long-text":   "parameter 1 is a pointer",
		"name=take,as=text-int":    "parameter 2 is an integer of 64 bits",
		"name=take_more,as=text":   "it is variadic",
		"name=add_alias,as=result": "it declares add_alias as",
	}
	// One run tries them all, since it goes on after each failure.
	args, want := []string{"run", "--on-failure", "skip"}, []string{}
	for options, refusal := range refusals {
		args, want = append(args, "--pass", use(t, options)), append(want, refusal)
	}
	p := newProject(t, testenv.GCC(t).CC)
	p.Gimbal(append(args, "--", p.cc, "empty.c")...).Says(want...)
	testenv.Equal(t, "output", p.output(), "")
}
