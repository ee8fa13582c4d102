package callgraph

import (
	"encoding/json"
	"strings"

	"github.com/gimbal-gcc/gimbal/ir"
)

// Fact makes a unit's fact from text such as "main: f g; static f@f.h: h *; weak g:". Each
// definition has an optional linkage and file, and then its callees, with * for a pointer.
func Fact(source, text string) []byte {
	var s summary
	numbers := map[string]int{}
	number := func(name string) int {
		if _, known := numbers[name]; !known {
			numbers[name], s = len(s), append(s, &symbol{Name: name, Symbol: name, Linkage: external})
		}
		return numbers[name]
	}
	for definition := range strings.SplitSeq(text, ";") {
		head, callees, _ := strings.Cut(definition, ":")
		words := append([]string{string(public)}, strings.Fields(head)...)
		name, file, inHeader := strings.Cut(words[len(words)-1], "@")
		if !inHeader {
			file = source
		}
		n := number(name)
		f := s[n]
		f.Linkage, f.HasBody, f.Pos, f.System = linkage(words[len(words)-2]), true, ir.Pos{File: file, Line: 1}, strings.HasPrefix(file, "/usr/")
		for i, callee := range strings.Fields(callees) {
			if at := (ir.Pos{File: file, Line: 2 + i}); callee == "*" {
				f.Sites = append(f.Sites, site{Indirect: "func() void", Pos: at})
			} else {
				f.Sites = append(f.Sites, site{Callee: number(callee), Pos: at})
			}
		}
	}
	fact, _ := pack(s)
	encoded, _ := json.Marshal(fact)
	return append([]byte("callgraph.packed\n"), encoded...)
}
