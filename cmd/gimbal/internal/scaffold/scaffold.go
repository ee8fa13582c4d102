// Package scaffold writes the directory of a new pass.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/gimbal-gcc/gimbal"
)

//go:embed template
var template embed.FS

// sdkDir holds a copy of the SDK, so that a pass needs neither a published
// module nor gimbal's checkout.
const sdkDir = "sdk"

// sdkNeeds reports whether the SDK uses one of the modules that gimbal requires.
func sdkNeeds(module string) bool {
	return slices.Contains([]string{
		"github.com/agnivade/levenshtein", "github.com/aymanbagabas/go-udiff", "github.com/google/renameio/v2",
		"github.com/planetscale/vtprotobuf",
		"github.com/cenkalti/backoff/v5", "github.com/cespare/xxhash/v2", "github.com/go-logr/logr", "github.com/go-logr/stdr",
		"github.com/google/uuid", "github.com/grpc-ecosystem/grpc-gateway/v2", "go.opentelemetry.io/auto/sdk", "go.opentelemetry.io/otel",
		"go.opentelemetry.io/otel/exporters/otlp/otlptrace", "go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc",
		"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp", "go.opentelemetry.io/otel/metric", "go.opentelemetry.io/otel/sdk",
		"go.opentelemetry.io/otel/trace", "go.opentelemetry.io/proto/otlp", "google.golang.org/genproto/googleapis/api",
		"golang.org/x/net", "golang.org/x/sys", "golang.org/x/text",
		"google.golang.org/genproto/googleapis/rpc", "google.golang.org/grpc", "google.golang.org/protobuf",
	}, module)
}

// Write makes a pass in dir, which must be new or empty, and names it after that.
func Write(dir string) error {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() != ".git" }) {
		return fmt.Errorf("%s is not empty", dir)
	}
	files, err := contents(passName(filepath.Base(absolute)))
	if err != nil {
		return err
	}
	if err = writeAll(dir, files); err != nil { // half a pass would not build, and would be in the way of another try
		for name := range files {
			top, _, _ := strings.Cut(name, "/")
			_ = os.RemoveAll(filepath.Join(dir, top))
		}
	}
	return err
}

func writeAll(dir string, files map[string][]byte) error {
	for name, data := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(name, data, 0o666); err != nil {
			return err
		}
	}
	return nil
}

func passName(base string) string {
	name := strings.Trim(regexp.MustCompile(`[^A-Za-z0-9_]+`).ReplaceAllString(base, "-"), "-")
	if !regexp.MustCompile(`^[A-Za-z]`).MatchString(name) {
		name = strings.TrimSuffix("pass-"+name, "-")
	}
	return name
}

func contents(name string) (map[string][]byte, error) {
	files := map[string][]byte{}
	err := errors.Join(
		eachFile(gimbal.SDK(), ".", func(file string, data []byte) {
			if !strings.HasSuffix(file, "_test.go") {
				files[path.Join(sdkDir, file)] = data
			}
		}),
		eachFile(template, "template", func(file string, data []byte) {
			file = strings.TrimSuffix(strings.TrimPrefix(file, "template/"), ".txt")
			files[file] = []byte(strings.ReplaceAll(string(data), "PASSNAME", name))
		}))
	if err != nil {
		return nil, err
	}
	return files, addModules(files, name)
}

func eachFile(from fs.FS, root string, use func(name string, data []byte)) error {
	return fs.WalkDir(from, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(from, name)
		use(name, data)
		return err
	})
}

// addModules cuts gimbal's go.mod and go.sum down to the SDK, and derives the pass's from them.
func addModules(files map[string][]byte, name string) error {
	const mod, sum = sdkDir + "/go.mod", sdkDir + "/go.sum"
	whole, err := modfile.Parse(mod, files[mod], nil)
	if err != nil {
		return err
	}
	var requires, sums string
	for _, require := range whole.Require {
		if sdkNeeds(require.Mod.Path) {
			requires += fmt.Sprintf("\t%s %s // indirect\n", require.Mod.Path, require.Mod.Version)
		}
	}
	for line := range strings.Lines(string(files[sum])) {
		if module, _, _ := strings.Cut(line, " "); sdkNeeds(module) {
			sums += line
		}
	}
	sdk, version := whole.Module.Mod.Path, whole.Go.Version
	files[mod] = fmt.Appendf(nil, "module %s\n\ngo %s\n\nrequire (\n%s)\n", sdk, version, strings.ReplaceAll(requires, " // indirect", ""))
	files["go.mod"] = fmt.Appendf(nil, "module passes/%s\n\ngo %s\n\nrequire %s v0.0.0\n\nrequire (\n%s)\n\nreplace %[3]s => ./%[5]s\n",
		name, version, sdk, requires, sdkDir)
	files[sum], files["go.sum"] = []byte(sums), []byte(sums)
	return nil
}
