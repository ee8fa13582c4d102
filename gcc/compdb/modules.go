package compdb

// C++ modules. GCC reads the compiled interfaces that a unit imports, and writes the one that
// it exports, where a mapper says. So a check has its own, which leads to links in its scratch directory.

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
)

type modules struct {
	paths map[string]string // of the build's compiled interfaces, by module; empty for the unit's own
}

var moduleDeclaration = regexp.MustCompile(`(?m)^\s*(export\s+)?module\s+([\w.]+)\s*(:\s*[\w.]+)?\s*[;\[]`)

// takeModules returns the options without the entry's mapper.
func (c *Command) takeModules(options []option) ([]option, error) {
	uses, mapper := false, lookup(environment(c.env), "CXX_MODULE_MAPPER")
	options = slices.DeleteFunc(options, func(o option) bool {
		uses = uses || o[0] == "-fmodules-ts" || o[0] == "-fmodules"
		value, is := o.value("-fmodule-mapper")
		mapper = cmp.Or(value, mapper)
		return is
	})
	if !uses {
		return options, nil
	}
	c.modules = &modules{paths: map[string]string{}}
	if mapper == "" {
		c.modules.readCache(filepath.Join(c.Dir, "gcm.cache"))
	} else if err := c.modules.readMapper(c.Dir, mapper); err != nil {
		return nil, fmt.Errorf("its module mapper %s cannot be read as a file, which the build may have to write first: %w", mapper, err)
	}
	source, _ := readText(c.File, maxFileSize)
	if own := moduleDeclaration.FindSubmatch(source); own != nil && len(own[1])+len(own[3]) > 0 {
		c.modules.paths[string(own[2])+strings.Join(strings.Fields(string(own[3])), "")] = ""
	}
	c.Reads = append(c.Reads, slices.Sorted(maps.Values(c.modules.paths))...)
	return options, nil
}

// readCache takes GCC's default places. There a comma stands for a dot at the start of a header's path.
func (m *modules) readCache(root string) {
	_ = filepath.WalkDir(root, func(path string, _ os.DirEntry, _ error) error {
		switch name, isInterface := strings.CutSuffix(strings.TrimPrefix(path, root+"/"), ".gcm"); {
		case !isInterface:
		case strings.HasPrefix(name, ",/"):
			m.paths["."+strings.ReplaceAll(name[1:], "/,,/", "/../")] = path
		case strings.Contains(name, "/"):
			m.paths["/"+name] = path
		default:
			m.paths[strings.ReplaceAll(name, "-", ":")] = path
		}
		return nil
	})
}

func (m *modules) readMapper(dir, file string) error {
	text, err := readText(from(dir, file), toolchain.MaxResponseBytes)
	root := dir
	for line := range strings.Lines(string(text)) {
		switch name, path, _ := strings.Cut(strings.TrimSpace(line), " "); name {
		case "":
		case "$root":
			root = from(dir, strings.TrimSpace(path))
		default:
			m.paths[name] = from(root, strings.TrimSpace(path))
		}
	}
	return err
}

// mirror returns the option that names the check's mapper. GCC writes an interface under
// another name and renames it, so that never goes through a link.
func (m *modules) mirror(scratch string) (args []string, err error) {
	if m == nil {
		return nil, nil
	}
	var mapper strings.Builder
	for name, path := range m.paths {
		link := filepath.Join(scratch, fmt.Sprint(mapper.Len(), ".gcm"))
		if path != "" {
			err = errors.Join(err, os.Symlink(path, link))
		}
		fmt.Fprintln(&mapper, name, link)
	}
	file := filepath.Join(scratch, "modules")
	return []string{"-fmodule-mapper=" + file}, errors.Join(err, os.WriteFile(file, []byte(mapper.String()), 0o600))
}
