package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"

	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func load(args ...string) (Settings, error) {
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags := Bind(set)
	if err := set.Parse(args); err != nil {
		return Settings{}, err
	}
	return flags.Load()
}

// loadText reads text as the gimbal.toml of a new current directory.
func loadText(t *testing.T, text string, args ...string) (Settings, error) {
	t.Chdir(testenv.NewDir(t, map[string]string{defaultFile: text}).Path)
	return load(args...)
}

// stored is what testdata/version1.toml says, when its paths start with directory.
func stored(directory, lint string) Settings {
	dir := filepath.Clean(directory)
	return Settings{
		Passes: []Pass{
			{Source: "stats", Dir: dir, Options: map[string]string{}},
			{Source: "forbid-calls", At: "late", Dir: dir, Options: map[string]string{"names": "gets+system"}},
			{Source: lint, Dir: dir, Options: map[string]string{}},
		},
		Isolate: true, Timeout: 90 * time.Second, Retries: 5, OnFailure: Skip,
		Faults: []fault.Spec{{Kind: fault.Delay, Rate: 0.5, Delay: 2 * time.Millisecond}}, Seed: 7,
		Report: directory + "out/report.json", Log: "/var/log/gimbal.log",
		ServerMemory: 8 << 30, MaxFindings: 100_000,
	}
}

func TestStoredFileOfVersion1(t *testing.T) {
	got, err := load("--config", "testdata/version1.toml")
	if want := stored("testdata/", "testdata/lint"); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestFileAsPeopleSaveIt(t *testing.T) {
	clean := testenv.ReadFile(t, "testdata/version1.toml")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean":          clean,
		"no version":     strings.Replace(clean, "version = 1\n", "", 1),
		"BOM and CRLF":   "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":         wide,
		"no last break":  strings.TrimSpace(clean),
		"list with rows": strings.Replace(clean, `["stats", `, "[\n  'stats', # first\n  ", 1),
	} {
		got, err := loadText(t, text)
		if want := stored("", "./lint"); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v\nwant %+v", name, got, err, want)
		}
	}
}

func TestFlagReplacesKey(t *testing.T) {
	got, err := loadText(t, "pass = ['a', 'b']\nisolate = true\nretries = 5", "--pass=c", "--isolate=false")
	if err != nil || len(got.Passes) != 1 || got.Passes[0].Source != "c" || got.Isolate || got.Retries != 5 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestSizes(t *testing.T) {
	for text, want := range map[string]uint64{`"512MiB"`: 512 << 20, `" 1.5 gib "`: 3 << 29, `"4G"`: 4e9, "100_000_000": 1e8, "0": 0, `"0"`: 0} {
		if got, err := loadText(t, "server-memory = "+text); err != nil || got.ServerMemory != want {
			t.Errorf("%s: got %d, %v", text, got.ServerMemory, err)
		}
	}
}

func TestBadFilesAreExplained(t *testing.T) {
	for _, c := range [][2]string{
		{"version = 2\nnovelty = 1", "version 2, which needs a newer gimbal"},
		{`version = "1"`, "version must be a whole number"},
		{"version = 0", "version must be a whole number from 1"},
		{"on_failure = 'skip'", `unknown key "on_failure"; did you mean "on-failure"?`},
		{"passes = ['stats']", `did you mean "pass"?`},
		{"timeout = 30", `timeout must be a time in quotes, such as "30s"`},
		{"timeout = '0s'", "more than zero"},
		{"retries = -1", "cannot be negative"},
		{"server-memory = 4", "4 B is less than the least, 64 MiB"},
		{"server-memory = '0.5'", "less than the least"},
		{"server-memory = 1.5", `server-memory must be a size in quotes`},
		{"server-memory = '1,5 GB'", "a size such as 512MiB"},
		{"server-memory = '-1'", "a size such as 512MiB"},
		{"server-memory = '99 EiB'", "a size such as 512MiB"},
		{"max-findings = -1", "cannot be negative"},
		{"isolate = 'yes'", "isolate must be true or false"},
		{"[[pass]]\nname = 'stats'", "pass must be a list of texts"},
		{"pass = 'stats,a=1,a=2'", `"a" is given twice`},
		{"fault = 'crash,rate=2'", "a chance from 0 to 1"},
		{"\n\npass = [", "line 3"},
		{"retries = 1\nretries = 2", "retries"},
		{strings.Repeat("#\n", maxFileSize), "over the limit of 1 MiB"},
	} {
		if _, err := loadText(t, c[0]); !strings.Contains(fmt.Sprint(err), c[1]) {
			t.Errorf("%.40q: got %v, want %s", c[0], err, c[1])
		}
	}
	if _, err := load("--config", os.TempDir()); !strings.Contains(fmt.Sprint(err), "is a directory") {
		t.Errorf("a directory: got %v", err)
	}
}
