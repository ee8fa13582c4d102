package cache

import (
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestWrongCompilerIsToldBothVersions(t *testing.T) {
	p := newProject(t)
	const cross = "/usr/bin/aarch64-linux-gnu-gcc-12"
	testenv.Need(t, cross)
	others := []string{cross}
	for _, c := range testenv.Compilers(t) {
		others = append(others, c.CC)
	}
	name := func(cc string) string {
		ask := func(option string) string { return strings.TrimSpace(p.Run(cc, option).OK().Stdout) }
		return `GCC ` + ask("-dumpfullversion") + ` \(\d+\) for ` + ask("-dumpmachine")
	}
	p.Install(plugin(p.Gimbal(p.flags("--pin")...)), p.Join("libpin_gcc_client.so"))
	for remedy, flags := range map[string][]string{
		"gimbal flags --cc ":       strings.Fields(p.Gimbal(p.flags("--pass", "stats")...).OK().Stdout),
		"gimbal flags --pin --cc ": {"-fplugin=./libpin_gcc_client.so"},
	} {
		for _, cc := range others {
			if name(cc) != name(p.cc) {
				said := p.Run(cc, append(flags, "-S", "a.c")...).Fails().Says(remedy + cc).Stderr
				testenv.Matches(t, said, "built for "+name(p.cc)+", but the compiler is "+name(cc)+";")
			}
		}
	}
}

// A weak symbol that is missing would otherwise be a crash at its first use.
func TestMissingSymbolIsNamed(t *testing.T) {
	p := newProject(t)
	for _, symbol := range []string{"register_callback", "global_trees"} { // a function, and data
		absent := strings.ToUpper(symbol)
		p.Write("gimbal.so", strings.Replace(testenv.ReadFile(t, p.warm), "\x00"+symbol+"\x00", "\x00"+absent+"\x00", 1))
		p.Run(p.cc, "-fplugin=./gimbal.so", "-S", "a.c").Fails().Says("a build of it that lacks " + absent)
	}
}
