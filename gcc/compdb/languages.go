package compdb

import (
	"path/filepath"
	"slices"
	"strings"
)

// A language is what a source holds, as far as a check cares.
type language int

const (
	unknown language = iota
	cOrCXX
	preprocessed // C or C++
	header
	assembly
	linkerInput
	otherLanguage
	noCode // its command only preprocesses
)

func (l language) needsNoPass() bool {
	return l == header || l == assembly || l == linkerInput || l == noCode
}

// languageOf takes the value of the -x before a file, if there is one.
func languageOf(path, named string) language {
	switch {
	case named == "c" || named == "c++":
		return cOrCXX
	case named == "cpp-output" || named == "c++-cpp-output":
		return preprocessed
	case strings.HasSuffix(named, "-header"):
		return header
	case strings.HasPrefix(named, "assembler"):
		return assembly
	case named != "" && named != "none":
		return otherLanguage
	}
	extension := strings.TrimPrefix(filepath.Ext(path), ".")
	for kind, extensions := range []string{
		cOrCXX:        "c cc cp cxx cpp CPP c++ C cppm ccm cxxm c++m ixx",
		preprocessed:  "i ii",
		header:        "h hh H hp hxx hpp HPP h++ tcc",
		assembly:      "s S sx asm nasm",
		linkerInput:   "o obj lo a la so",
		otherLanguage: "m mm M f F for f90 F90 f95 F95 f03 F03 f08 F08 cu d go rs adb ads",
	} {
		if slices.Contains(strings.Fields(extensions), extension) {
			return language(kind)
		}
	}
	return unknown
}
