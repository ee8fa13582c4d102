package workload

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
)

const unitsInDirectory = 100

// No unit calls another, so only --whole-archive brings them all into the program.
const ninjaRules = `rule cc
  command = $cc -Iinclude -MD -MF $out.d -c $in -o $out
  depfile = $out.d
  deps = gcc
rule ar
  command = rm -f $out && ar rcs $out $in
rule link
  command = $cc -o $out -Wl,--whole-archive $in -Wl,--no-whole-archive
`

const commonHeader = `#include <stddef.h>
struct item { struct item *next; const char *name; size_t weight; };
static inline size_t mix(size_t a, size_t b) { return a * 31 + b; }
`

// SmallUnit is the source of a unit of [Tree] that is short, but like a real one.
func SmallUnit(unit int) string {
	return fmt.Sprintf(`#include <stdlib.h>
#include <string.h>
#include "common.h"
#include "local.h"

struct item *add%[1]d(struct item *list, const char *name) {
	struct item *item = malloc(sizeof *item);
	if (!item)
		return list;
	*item = (struct item){list, name, mix(strlen(name), %[1]d)};
	return item;
}

struct item *find%[1]d(struct item *list, const char *name) {
	while (list && strcmp(list->name, name))
		list = list->next;
	return list;
}

size_t weigh%[1]d(struct item *list, const char *name) {
	struct item *item = find%[1]d(list, name);
	return item ? mix(item->weight, SEED) : 0;
}
`, unit)
}

// Tree is a project built by Ninja: a static library for each directory of
// units, and a program of them all. source gives the text of each unit.
func Tree(o Options, units int, source func(unit int) string) (Build, error) {
	if _, err := exec.LookPath("ninja"); err != nil {
		return Build{}, fmt.Errorf("the workload tree needs 'sudo apt-get install ninja-build': %w", err)
	}
	files := map[string]string{"include/common.h": commonHeader}
	var ninja strings.Builder
	cc := strings.Join(append([]string{toolchain.Quote(o.CC), "-O2"}, o.Flags...), " ")
	fmt.Fprintf(&ninja, "cc = %s\n%s", strings.ReplaceAll(cc, "$", "$$"), ninjaRules)
	var libraries []string
	for first := 0; first < units; first += unitsInDirectory {
		dir := fmt.Sprint("d", first/unitsInDirectory)
		files[dir+"/local.h"] = fmt.Sprintf("#define SEED %d\n", first)
		var objects []string
		for unit := first; unit < min(first+unitsInDirectory, units); unit++ {
			name := fmt.Sprint(dir, "/u", unit)
			files[name+".c"], objects = source(unit), append(objects, name+".o")
			fmt.Fprintf(&ninja, "build %s.o: cc %[1]s.c\n", name)
		}
		library := dir + "/lib" + dir + ".a"
		libraries = append(libraries, library)
		fmt.Fprintf(&ninja, "build %s: ar %s\n", library, strings.Join(objects, " "))
	}
	fmt.Fprintf(&ninja, "build program: link %s\n", strings.Join(libraries, " "))
	files["d0/u0.c"] += "int main(void) { return 0; }\n"
	files["build.ninja"] = ninja.String()
	for name, text := range files {
		path := filepath.Join(o.Dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			return Build{}, err
		}
	}
	return Build{
		Name: "tree", Dir: o.Dir,
		Command: []string{"ninja", "-j", strconv.Itoa(o.Jobs)},
		Clean:   []string{"ninja", "-t", "clean"},
	}, nil
}
