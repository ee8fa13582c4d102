package pin

import (
	"bytes"
	"debug/elf"
	"fmt"
	"slices"
	"strings"
)

// A Dialect is a period of upstream's history in which the protocol stood still.
// Each is named for what it brought, and later ones compare greater.
type Dialect int

// The dialects.
const (
	TimeoutFirst  Dialect = iota - 7 // release 0.4.0, whose arguments are a timeout, the port and the log level
	PortFirst                        // the port is the first argument, and a new pass is told its function
	DerivedTypes                     // types of functions, records and arrays; a record has its fields' types
	AllStatements                    // statements beyond conditions, values beyond SSA names, and vector types
	NumberedIDs                      // a list of ids has the keys ID0, ID1 ..., not block0
	CallGraph                        // the IPA pass as reference 4, and TYPE_DECL among the codes of values
	FieldNames                       // a record has only its fields' names
	Current                          // laddress as reference 4, and OpResult for OpsResult
)

// A period tells how a dialect is named and recognized.
type period struct {
	dialect Dialect
	name    string
	// Nothing on the wire tells the dialects apart, but a server's executable has one
	// of these texts from this period on. Most are passed to a library by address, so
	// that optimizing and stripping leave them whole.
	texts []string
	lacks string
}

// periods lists the latest first.
func periods() []period {
	return []period{
		{Current, "current", []string{"ptrId_1\x00", "ValuesResult\x00"}, ""},
		{FieldNames, "2023-03-17", []string{"Plugin.callgraphnode\x00"}, "structelemType\x00"},
		{CallGraph, "2023-03-07", []string{"Plugin.callgraphnode\x00"}, ""},
		{NumberedIDs, "2023-02-28", []string{"GetFunctionOpById"}, ""}, // perhaps only within a symbol
		{AllStatements, "2023-02-26", []string{"fieldBitOffset\x00"}, ""},
		{DerivedTypes, "2023-02-22", []string{"fnreturntype\x00"}, ""},
		{PortFirst, "2023-02", []string{"param num:%d, should be:%d\n\x00"}, ""},
		{TimeoutFirst, "2022-12", []string{"tbaddr\x00"}, ""},
	}
}

func (d Dialect) String() string { return periods()[Current-d].name }

// ParseDialect reads the value of the option dialect.
func ParseDialect(name string) (Dialect, error) {
	var names []string
	for _, p := range periods() {
		if names = append(names, p.name); p.name == name {
			return p.dialect, nil
		}
	}
	return Current, fmt.Errorf("dialect is one of %s, not %q", strings.Join(names, ", "), name)
}

// DetectDialect finds out from a server's executable which period it is of. One
// that was not built from upstream's source is taken to be current.
func DetectDialect(path string) (Dialect, error) {
	constants := readConstants(path)
	has := func(text string) bool { return text != "" && bytes.Contains(constants, []byte(text)) }
	// Two formats from its log mark upstream's code. A Go program that imports this
	// package has every text of this file, so their NUL is added only here.
	inC := func(text string) bool { return has(string(append([]byte(text), 0))) }
	if !inC("Server ppid:%d listening on port:%s\n") && !inC("/tmp/pin_server%d_%4d%02d%02d_%02d_%02d_%02d.log") {
		return Current, nil
	}
	for _, p := range periods() {
		if slices.ContainsFunc(p.texts, has) && !has(p.lacks) {
			return p.dialect, nil
		}
	}
	return Current, fmt.Errorf("the PIN server %s is older than release 0.4.0 of 2022-12, the first that gimbal can talk to", path)
}

// readConstants returns an executable's strings and the names of its dynamic symbols.
// What keeps it from being read is reported when its checksum is taken or it is started.
func readConstants(path string) (constants []byte) {
	file, err := elf.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	for _, name := range []string{".rodata", ".dynstr"} {
		if section := file.Section(name); section != nil {
			data, _ := section.Data()
			constants = append(constants, data...)
		}
	}
	return constants
}
