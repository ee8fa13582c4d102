package linker

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
	"github.com/gimbal-gcc/gimbal/internal/account/record"
)

// expand replaces each @FILE by the arguments in that file.
func expand(args []string, depth int) (all []string) {
	for _, arg := range args {
		if path, isFile := strings.CutPrefix(arg, "@"); isFile && depth < 8 && isRegular(path) {
			text, _ := os.ReadFile(path)
			all = append(all, expand(toolchain.Split(string(text)), depth+1)...)
		} else {
			all = append(all, arg)
		}
	}
	return all
}

// isRegular keeps gimbal from reading a pipe that is meant for the linker.
func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// option returns what follows a prefix in the last argument that has it.
func option(args []string, prefix string) string {
	for _, arg := range slices.Backward(args) {
		if value, found := strings.CutPrefix(arg, prefix); found {
			return value
		}
	}
	return ""
}

func outputOf(args []string) string {
	output := "a.out"
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case (arg == "-o" || arg == "--output") && i+1 < len(args):
			i++
			output = args[i]
		case strings.HasPrefix(arg, "--output="):
			output = arg[len("--output="):]
		case strings.HasPrefix(arg, "-o"): // a long option that starts with o needs two dashes
			output = arg[len("-o"):]
		}
	}
	return output
}

func kindOf(args []string) record.Kind {
	for _, arg := range args {
		switch arg {
		case "-r", "-i", "-Ur", "--relocatable":
			return record.Kind_COMBINED
		case "-shared", "--shared", "-Bshareable":
			return record.Kind_SHARED
		}
	}
	return record.Kind_PROGRAM
}

// asksForTrace reports whether the user has asked for the names of inputs. With GNU ld, --verbose does.
func asksForTrace(program string, args []string) bool {
	name := cmp.Or(option(args, "-fuse-ld="), strings.TrimPrefix(filepath.Ext(program), "."), "bfd")
	return slices.ContainsFunc(args, func(arg string) bool {
		return arg == "-t" || arg == "-trace" || arg == "--trace" || name == "bfd" && (arg == "-verbose" || arg == "--verbose")
	})
}

// printsMap reports whether the link's map goes to standard output.
func printsMap(args []string) (prints bool) {
	for i, arg := range args {
		name, file, joined := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if !joined && i+1 < len(args) {
			file = args[i+1]
		}
		switch {
		case !strings.HasPrefix(arg, "-"):
		case name == "M" || name == "print-map":
			prints = true
		case name == "Map":
			prints = file == "-" || file == "/dev/stdout"
		}
	}
	return prints
}
