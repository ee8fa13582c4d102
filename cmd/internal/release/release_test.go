package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestNoReleaseIsBroken(t *testing.T) {
	releases, err := os.ReadDir(filepath.Join(testenv.Root(), releasesDir))
	if len(releases) == 0 {
		t.Fatal("no release is stored:", err)
	}
	for _, release := range releases {
		t.Run(release.Name(), func(t *testing.T) {
			dir := filepath.Join(testenv.Root(), releasesDir, release.Name())
			wantNoAbsolutePath(t, dir)
			found, err := breaks(dir, testenv.Root())
			if err != nil {
				t.Fatal(err)
			}
			for _, message := range found {
				t.Error(message)
			}
		})
	}
}

func wantNoAbsolutePath(t *testing.T, dir string) {
	t.Helper()
	absolute := regexp.MustCompile(`/(home|root|tmp|usr|opt|var|Users)/[\w./@-]+\.(go|proto)`)
	for _, name := range []string{exportDataFile, descriptorFile} {
		if path := absolute.FindString(testenv.ReadFile(t, filepath.Join(dir, name))); path != "" {
			t.Errorf("%s names %s, on the machine that stored it", name, path)
		}
	}
}

const (
	passFile  = "pass/pass.go"
	protoFile = "proto/gimbal/v1/pass.proto"
)

// smallRelease is a checkout with the layout of the first release.
func smallRelease() map[string]string {
	return map[string]string{
		"go.mod":                    "module " + module + "\ngo 1.26\n",
		"internal/host/host.go":     "package host; type Pass struct{}; type Call struct{}",
		"ir/ir.go":                  "package ir; type Seq[T any] func(T); type Instr struct{}; type Block struct{}",
		"passes/lint/lint.go":       "package lint; var Pass int",
		"passes/internal/help/h.go": "package help; func Help() {}",
		passFile: `package pass
			import ("` + module + `/internal/host"; "` + module + `/ir")
			const Limit = 1
			type Pass struct { Name string; Blocks []ir.Seq[ir.Block]; hidden int }
			type Option interface { Get() string }
			func (*Pass) Host() (p host.Pass) { return }
			func (*Pass) Instrs() ir.Seq[*ir.Instr] { return nil }
			func Serve(*Pass) {}`,
		protoFile: `syntax = "proto3";
			package gimbal.v1;
			option go_package = "old";
			service Passes { rpc Run(stream Request) returns (stream Reply); rpc Stop(Reply) returns (Reply); }
			service Spare {}
			enum Op { NONE = 0; ADD = 1; }
			message Request {
				uint32 id = 1;
				repeated Op ops = 2;
				Reply last = 3;
				map<string, string> options = 4;
				oneof body { string text = 5; bytes data = 6; }
			}
			message Reply {}
			message Unused {}`,
	}
}

// storeSmallRelease returns a function that lists the breaks of a checkout against it.
func storeSmallRelease(t *testing.T) func(t *testing.T, checkout map[string]string) string {
	dir := filepath.Join(t.TempDir(), "v1")
	checkout := testenv.NewDir(t, smallRelease()).Path
	if err := store(dir, checkout); err != nil {
		t.Fatal(err)
	}
	wantNoAbsolutePath(t, dir)
	if store(dir, checkout) == nil {
		t.Error("a stored release was overwritten")
	}
	return func(t *testing.T, checkout map[string]string) string {
		found, err := breaks(dir, testenv.NewDir(t, checkout).Path)
		if err != nil {
			t.Fatal(err)
		}
		return strings.Join(found, "\n")
	}
}

// afterMove is smallRelease with its package host moved to dir.
func afterMove(dir string) map[string]string {
	files := smallRelease()
	files[dir+"/host.go"] = files["internal/host/host.go"]
	delete(files, "internal/host/host.go")
	files[passFile] = strings.Replace(files[passFile], "internal/host", dir, 1)
	return files
}

func TestChanges(t *testing.T) {
	breaksOf := storeSmallRelease(t)
	for name, test := range map[string]struct{ file, old, new, says string }{
		"added function":     {passFile, "func Serve", "func New() {}; func Serve", ""},
		"added Go field":     {passFile, "hidden int", "Doc string", ""},
		"internal function":  {"passes/internal/help/h.go", "Help", "Aid", ""},
		"removed function":   {passFile, "func Serve", "func serve", "Serve: removed"},
		"changed parameter":  {passFile, "Serve(*Pass)", "Serve(Pass)", "Serve: changed from"},
		"changed constant":   {passFile, "Limit = 1", "Limit = 2", "Limit: value changed"},
		"removed Go field":   {passFile, "Name string;", "", "Pass.Name: removed"},
		"grown interface":    {passFile, "Get() string", "Get() string; Set()", "Option.Set: added"},
		"other moved type":   {passFile, "host.Pass", "host.Call", "Host: changed from"},
		"result's argument":  {passFile, "*ir.Instr", "*ir.Block", "Pass.Instrs: changed from using"},
		"field's argument":   {passFile, "[ir.Block]", "[ir.Instr]", "Pass.Blocks: changed from using"},
		"retyped built-in":   {"passes/lint/lint.go", "Pass int", "Pass bool", "Pass: changed from int to bool"},
		"go_package":         {protoFile, `"old"`, `"new"`, ""},
		"added field":        {protoFile, "bytes data = 6;", "bytes data = 6; bool flag = 7;", ""},
		"added value":        {protoFile, "ADD = 1;", "ADD = 1; SUB = 2;", ""},
		"added method":       {protoFile, "Spare {}", "Spare { rpc Ask(New) returns (New); } message New {}", ""},
		"removed field":      {protoFile, "uint32 id = 1;", "reserved 1;", "Request.id: removed"},
		"renamed field":      {protoFile, " id ", " key ", "Request.id: removed"},
		"renamed in JSON":    {protoFile, "id = 1", `id = 1 [json_name = "key"]`, "Request.id: changed"},
		"renumbered field":   {protoFile, "id = 1", "id = 9", "Request.id: changed"},
		"retyped field":      {protoFile, "uint32", "uint64", "Request.id: changed"},
		"other message type": {protoFile, "Reply last", "Unused last", "Request.last: changed"},
		"retyped map":        {protoFile, "string, string", "string, bytes", "OptionsEntry.value: changed"},
		"made singular":      {protoFile, "repeated ", "", "Request.ops: changed"},
		"made optional":      {protoFile, "uint32", "optional uint32", "Request.id: changed"},
		"left its oneof":     {protoFile, "bytes data = 6; }", "} bytes data = 6;", "Request.data: changed"},
		"renamed oneof":      {protoFile, "body", "content", "Request.body: removed"},
		"removed message":    {protoFile, "message Unused {}", "", "Unused: removed"},
		"renamed value":      {protoFile, "ADD", "PLUS", "ADD: removed"},
		"renumbered value":   {protoFile, "ADD = 1", "ADD = 2", "ADD: changed"},
		"removed service":    {protoFile, "service Spare {}", "", "Spare: removed"},
		"renamed method":     {protoFile, "Stop", "End", "Passes.Stop: removed"},
		"retyped method":     {protoFile, "Stop(Reply)", "Stop(Unused)", "Passes.Stop: changed"},
		"single request":     {protoFile, "stream Request", "Request", "Passes.Run: changed"},
		"single reply":       {protoFile, "stream Reply", "Reply", "Passes.Run: changed"},
		"renamed package":    {protoFile, "gimbal.v1", "gimbal.v2", "gimbal.v1.Request: removed"},
	} {
		t.Run(name, func(t *testing.T) {
			files := afterMove(moved["internal/host"])
			testenv.Contains(t, files[test.file], test.old)
			files[test.file] = strings.Replace(files[test.file], test.old, test.new, 1)
			if got := breaksOf(t, files); test.says == "" {
				testenv.Equal(t, "the breaks", got, "")
			} else {
				testenv.Contains(t, got, test.says)
			}
		})
	}
	t.Run("removed package", func(t *testing.T) {
		files := afterMove(moved["internal/host"])
		files["passes/other/lint.go"] = files["passes/lint/lint.go"]
		delete(files, "passes/lint/lint.go")
		testenv.Equal(t, "the breaks", breaksOf(t, files), "package "+module+"/passes/lint: removed")
	})
	t.Run("undeclared move", func(t *testing.T) {
		testenv.Contains(t, breaksOf(t, afterMove("internal/elsewhere/host")), "Host: changed from")
	})
}
