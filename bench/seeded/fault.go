// Package seeded plants faults in a copy of the stb libraries, each with a corrected twin, for `gimbal bench findings`.
//
// It is part of gimbal's engine, and any release may change it.
package seeded

import (
	"bytes"
	"embed"
	"fmt"

	"github.com/pelletier/go-toml/v2"
)

// A Kind of fault is also the name of its file in the folder faults.
type Kind string

// The kinds.
const (
	Command      Kind = "command"
	Format       Kind = "format"
	UseAfterFree Kind = "use-after-free"
	DoubleFree   Kind = "double-free"
	Lock         Kind = "lock"
)

// Kinds lists them all.
func Kinds() []Kind { return []Kind{Command, Format, UseAfterFree, DoubleFree, Lock} }

// A Class is the kinds that one of gimbal's passes looks for, and has the name of that pass.
type Class string

// The classes.
const (
	Taint     Class = "taint"
	Resources Class = "resources"
)

// Class returns the class that k is in.
func (k Kind) Class() Class {
	if k == Command || k == Format {
		return Taint
	}
	return Resources
}

// A Fault is some changes to the program. In their text, [-this-] is only in the faulty program and {+this+} only in the corrected one.
type Fault struct {
	Name   string
	Kind   Kind `toml:"-"`
	Across bool // whether it takes more than one file to see it

	// An edit is a file, a function, an anchor, and the text that replaces the anchor, in which @ stands for it. A space in an
	// anchor matches any white space. With no function the anchor is sought in the whole file; with no anchor the text goes before the function.
	Edits   [][4]string
	Add     map[string]string // text for the end of tools.c or support.c
	Declare string            // for the header that all files include
	Main    string            // what main does if its first argument is the fault's name

	// A finding counts in the text that the fault adds, in the functions that it edits, and in these: each a file and a function.
	Also [][2]string
}

//go:embed faults/*.toml
var faultFiles embed.FS

// Faults returns all of them, by kind.
func Faults() ([]Fault, error) {
	var faults []Fault
	for _, kind := range Kinds() {
		name := "faults/" + string(kind) + ".toml"
		text, err := faultFiles.ReadFile(name)
		if err != nil {
			return nil, err
		}
		var file struct{ Fault []Fault }
		if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&file); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for _, f := range file.Fault {
			f.Kind = kind
			faults = append(faults, f)
		}
	}
	return faults, nil
}
