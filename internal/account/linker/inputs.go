package linker

// The files that a linker names. They are looked at now, since a build may remove them next.

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/account/object"
	"github.com/gimbal-gcc/gimbal/internal/account/record"
	"github.com/gimbal-gcc/gimbal/internal/sdk/facts"
)

type inputs struct {
	here   string
	system []string
	store  *record.Store
	places object.Places

	files      []*record.File
	lines      int
	ltoObjects uint32
	taken      map[location]bool
	archive    *archive // the last one; a linker takes many members in a row
}

type location struct {
	path   string
	offset int64
}

type archive struct {
	*object.Reader
	byName   map[string][]*record.File
	byOffset map[int64]*record.File
}

func newInputs(here string, system []string, store *record.Store) *inputs {
	in := &inputs{here: here, store: store, taken: map[location]bool{}}
	// A build may itself lie in such a directory.
	in.system = slices.DeleteFunc(system, func(dir string) bool { return object.Under(dir, in.places.Of(here, "x")) })
	return in
}

// The LTO stage removes its files, which may be gone before their names are read.
var (
	ltoCode  = regexp.MustCompile(`\.(ltrans\d+\.ltrans|lto)\.o$`)
	ltoDebug = regexp.MustCompile(`\.debug\.temp(\.o)?$`)
)

// addLine takes a line of the linker's output, and reports whether that names an input.
func (in *inputs) addLine(line string) (names bool) {
	line = strings.TrimPrefix(line, "trace: ") // mold's
	switch {
	case ltoDebug.MatchString(line):
	case ltoCode.MatchString(line) && !in.isBuildsOwn(line):
		in.ltoObjects++
	case isRegular(line):
		in.addFile(in.places.Of(in.here, line))
	default:
		archive, member, isMember := splitMember(line)
		if !isMember {
			return false
		}
		in.addMembers(in.places.Of(in.here, archive), member, 0)
	}
	in.lines++
	return true
}

// isBuildsOwn tells an object that is only named like one of the LTO stage.
func (in *inputs) isBuildsOwn(path string) bool {
	file, err := object.Look(path)
	return err == nil && file.Shape.Kind != record.Kind_OTHER
}

// splitMember reads ld's "(ARCHIVE)MEMBER", and the other linkers' "ARCHIVE(MEMBER)". Either name may hold brackets.
func splitMember(line string) (archive, member string, ok bool) {
	for i, c := range []byte(line) {
		switch {
		case c == ')' && line[0] == '(' && isRegular(line[1:i]):
			return line[1:i], line[i+1:], true
		case c == '(' && strings.HasSuffix(line, ")") && isRegular(line[:i]):
			return line[:i], line[i+1 : len(line)-1], true
		}
	}
	return "", "", false
}

// addResolution adds the LTO objects that GCC's plugin has listed. gold leaves them out of its trace.
func (in *inputs) addResolution(path string) {
	text, _ := os.ReadFile(path)
	lines := strings.Split(string(text), "\n")
	for i := 1; i < len(lines); i++ {
		space := strings.LastIndexByte(lines[i], ' ')
		symbols, err := strconv.ParseUint(lines[i][space+1:], 10, 31)
		if space < 0 || err != nil {
			return
		}
		name := lines[i][:space]
		if at := strings.LastIndex(name, "@0x"); at >= 0 && !isRegular(name) {
			offset, _ := strconv.ParseInt(name[at+1:], 0, 64)
			in.addMembers(in.places.Of(in.here, name[:at]), "", offset)
		} else {
			in.addFile(in.places.Of(in.here, name))
		}
		i += int(symbols)
	}
}

func (in *inputs) isSystem(path string) bool {
	return slices.ContainsFunc(in.system, func(dir string) bool { return object.Under(dir, path) })
}

func (in *inputs) addFile(path string) {
	if in.isSystem(path) || in.taken[location{path, 0}] {
		return
	}
	// A shared library goes by several names.
	if target := facts.Resolve(path); target != path {
		in.addFile(target)
		return
	}
	if r, err := object.Open(path); err == nil {
		if r.MayHoldCode() {
			in.add(r, r.File)
		}
		r.Close()
	}
}

// addMembers takes a member by its name or its offset. Where several have the name, it takes all.
func (in *inputs) addMembers(path, name string, offset int64) {
	if in.isSystem(path) {
		return
	}
	a := in.open(path)
	switch {
	case a != nil && a.IsThin():
		member := object.ThinMember(path, name)
		if len(a.byName[name]) == 0 { // gold and mold give the path from here
			member = in.places.Of(in.here, name)
		}
		in.addFile(member)
	case a != nil && a.byOffset[offset] != nil:
		in.add(a.Reader, a.byOffset[offset])
	case a != nil && len(a.byName[name]) > 0:
		for _, member := range a.byName[name] {
			in.add(a.Reader, member)
		}
	default: // in doubt, it is an object without a record
		in.files = append(in.files, &record.File{Name: &record.Name{Path: path, Member: name}, Shape: &record.Shape{Kind: record.Kind_OBJECT}})
	}
}

func (in *inputs) open(path string) *archive {
	if in.archive != nil && in.archive.File.Name.Path == path {
		return in.archive
	}
	in.close()
	r, err := object.Open(path)
	if err != nil {
		return nil
	}
	in.archive = &archive{r, map[string][]*record.File{}, map[int64]*record.File{}}
	members, _ := r.Members()
	for _, member := range members {
		in.archive.byName[member.Name.Member] = append(in.archive.byName[member.Name.Member], member)
		in.archive.byOffset[member.Offset] = member
	}
	return in.archive
}

func (in *inputs) close() {
	if in.archive != nil {
		in.archive.Close()
		in.archive = nil
	}
}

func (in *inputs) add(r *object.Reader, file *record.File) {
	at := location{file.Name.Path, file.Offset}
	if in.taken[at] {
		return
	}
	in.taken[at] = true
	_ = r.Sum(file) // a wrong checksum has no record
	// Reading the shape is what takes time, and it is of use only for a file without a record.
	now := file.Entry(0)
	if !slices.ContainsFunc(in.store.Entries(file.Sum), func(e record.Entry) bool { return e.Is(now) || file.Name.Member != "" }) {
		r.Describe(file)
	}
	in.files = append(in.files, file)
}
