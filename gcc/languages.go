package gcc

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
)

// otherLanguages names the front ends that the shim is not made for, by their
// programs. They get a wrapper only so that a run can say that they ran.
func otherLanguages() map[string]string {
	return map[string]string{
		"f951": "Fortran", "cc1obj": "Objective-C", "cc1objplus": "Objective-C++", "gnat1": "Ada",
		"d21": "D", "go1": "Go", "cc1gm2": "Modula-2", "crab1": "Rust", "cobol1": "COBOL",
	}
}

// passThrough prints the command that runs such a program as it is, and leaves
// a file of its name in the run's directory.
func passThrough(ctx context.Context, wrapper, driverPID, run string) error {
	_, program, err := findRealProgram(ctx, wrapper, driverPID)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(run, filepath.Base(wrapper)), nil, 0o600); err != nil {
		return err
	}
	_, err = fmt.Printf("exec %s \"$@\"\n", toolchain.Quote(program))
	return err
}

func languageWarnings(run string) []string {
	var warnings []string
	for program, language := range otherLanguages() {
		if exists(filepath.Join(run, program)) {
			warnings = append(warnings, "gimbal hooks only C and C++: what the build compiled as "+language+" reached no pass")
		}
	}
	slices.Sort(warnings)
	return warnings
}
