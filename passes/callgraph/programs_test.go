package callgraph_test

import (
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestASourceBuiltForTwoProgramsMakesNoRecursion(t *testing.T) {
	for name, script := range map[string]string{
		"compiled by the link": "$CC -DPEER=request link.c client.c -o client && $CC -DPEER=reply link.c server.c -o server",
		"from objects": "$CC -c -DPEER=request link.c -o request.o && $CC -c -DPEER=reply link.c -o reply.o && $CC -c client.c server.c && " +
			"$CC request.o client.o -o client && $CC reply.o server.o -o server",
	} {
		t.Run(name, func(t *testing.T) {
			dir := testenv.NewDir(t, map[string]string{
				"link.c":   "void PEER(void);\nvoid transfer(void) { PEER(); }\n",
				"client.c": "void transfer(void);\nvoid request(void) {}\nvoid reply(void) { transfer(); }\nint main(void) { reply(); }\n",
				"server.c": "void transfer(void);\nvoid reply(void) {}\nint main(void) { transfer(); }\n",
			})
			dir.Gimbal("run", "--pass", "callgraph,recursion=error", "--", "sh", "-c", "CC="+testenv.GCC(t).CC+"; "+script).OK()
			wantOutline(t, outline(t, dir.Read("callgraph.json")),
				"public main", "public main#2", "public reply", "public reply#2", "public request", "public transfer", "public transfer#2",
				"main -> reply at client.c:4", "main#2 -> transfer#2 at server.c:3", "reply -> transfer at client.c:3",
				"transfer -> request at link.c:2", "transfer#2 -> reply#2 at link.c:2")
		})
	}
}
