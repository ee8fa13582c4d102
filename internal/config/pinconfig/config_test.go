package pinconfig

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// install makes a server's directory, whose name a shell would trip over.
func install(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "pin $(dir); x")
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	all := map[string]string{"pin_server": ""}
	maps.Copy(all, files)
	for name, text := range all {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func load(t *testing.T, dir string, args map[string]string) *Config {
	t.Helper()
	all := map[string]string{ServerKey: "./pin_server"}
	maps.Copy(all, args)
	c, err := Load(Request{Args: all, Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("got %q, want %q in it", got, want)
	}
}

func TestFileAsPeopleSaveIt(t *testing.T) {
	const clean = "{\n\"//\": \"路径\",\n\"path\": \"/ignored\",\n\"//\": \"a // b\",\n\"sha256file\": \"other\",\n\"timeout\": 900\n}"
	for name, text := range map[string]string{
		"clean":          clean,
		"crlf and bom":   "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"comments":       "/* a\nb */" + strings.ReplaceAll(clean, "\n", " // c\n") + "// end",
		"trailing comma": strings.Replace(clean, "900", "900,", 1),
		"gbk text":       strings.Replace(clean, "路径", "\xc2\xb7\xbe\xb6", 1),
		"gbk comment":    "// \xc2\xb7\xbe\xb6\n" + clean,
	} {
		dir := install(t, map[string]string{FileName: text, "other": ""})
		c := load(t, dir, nil)
		if c.Server != dir+"/pin_server" || c.Sums != dir+"/other" || c.Timeout != 900*time.Millisecond || c.Warnings != nil {
			t.Errorf("%s: got %+v", name, c)
		}
	}
}

func TestKeysFallBackWithAWarning(t *testing.T) {
	for _, test := range []struct {
		text    string
		timeout time.Duration
		warning string
	}{
		{`{}`, 200, ""},
		{`{"timeout": 50}`, 50, ""},
		{`{"timeout": 5000}`, 5000, ""},
		{`{"timeout": 49}`, 200, "not 49"},
		{`{"timeout": 5001}`, 200, "not 5001"},
		{`{"timeout": 300.5}`, 200, "not 300.5"},
		{`{"timeout": "300"}`, 200, `not "300"`},
		{`{"sha256file": "gone"}`, 200, "no checksum file"},
		{`{"sha256file": 1}`, 200, "must be text"},
		{"{\n\"timeout\" 300}", 200, "line 2"},
		{`[]`, 200, "JSON object"},
		{strings.Repeat(" ", maxFileSize+1), 200, "limit"},
	} {
		dir := install(t, map[string]string{FileName: test.text})
		c := load(t, dir, nil)
		if c.Timeout != test.timeout*time.Millisecond || c.Sums != dir+"/"+SumsName {
			t.Errorf("%.40s: got %+v", test.text, c)
		}
		wantText(t, strings.Join(c.Warnings, "\n"), test.warning)
	}
}

func TestArguments(t *testing.T) {
	dir := install(t, nil)
	args := map[string]string{levelKey: "3", "bare": "", "cflags": "-O2 -fPIE -ftrapv -fPIC"}
	c := load(t, dir, args)
	if c.LogLevel != Debug || !maps.Equal(c.Forwarded, map[string]string{"bare": "", "cflags": args["cflags"]}) || len(c.Warnings) != 2 {
		t.Fatalf("got %+v", c)
	}
	wantText(t, c.Warnings[1], "hardening option -ftrapv")

	args[levelKey] = "0"
	if c := load(t, dir, args); c.LogLevel != Errors || c.Warnings != nil {
		t.Errorf("level 0: got %+v", c)
	}
	for _, level := range []string{"4", "-1", "", "debug"} {
		if c := load(t, dir, map[string]string{levelKey: level}); c.LogLevel != Warnings || len(c.Warnings) != 1 {
			t.Errorf("level %q: got %+v", level, c)
		}
	}
}

func TestFindingTheServer(t *testing.T) {
	dir := install(t, map[string]string{"named": `{"path": "pin_server"}`, "unnamed": `{}`, "stale": `{"path": "gone"}`, "dir": `{"path": "."}`})
	if c, err := Load(Request{Dir: dir, File: dir + "/named"}); err != nil || c.Server != dir+"/pin_server" {
		t.Errorf("got %+v, %v", c, err)
	}
	for file, want := range map[string]string{"unnamed": `has no "path"`, "absent": "no server_path", "stale": "cannot be found", "dir": "not an executable"} {
		if _, err := Load(Request{Dir: dir, File: dir + "/" + file}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", file, err, want)
		}
	}
}

func TestChecksums(t *testing.T) {
	const odd = "a\\b\nc d.so"
	dir := install(t, map[string]string{"libpin_user.so": "passes", odd: "more"})
	sha256sum := func(flags ...string) string {
		command := exec.Command("sha256sum", append(flags, "libpin_user.so", odd)...)
		command.Dir = dir
		out, err := command.Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(out)
	}
	c, good := load(t, dir, nil), sha256sum()
	if _, err := c.Verify(); err == nil || !strings.Contains(err.Error(), "needs its checksum file") {
		t.Errorf("without the file: got %v", err)
	}
	for _, test := range []struct{ text, failure string }{
		{good, ""},
		{sha256sum("--binary"), ""},
		{sha256sum("--tag"), ""},
		{"\ufeff# made by hand\r\n\r\n" + strings.ReplaceAll(strings.ToUpper(good[:64])+good[64:], "\n", " \r\n"), ""},
		{good + strings.Repeat("0", 64) + "  pin_server", "pin_server does not match"},
		{good + strings.Repeat("0", 64) + "  gone", "cannot be read"},
		{good + "0123  pin_server", ":3: the line is not"},
		{"\n", "lists no file"},
	} {
		if err := os.WriteFile(c.Sums, []byte(test.text), 0o644); err != nil {
			t.Fatal(err)
		}
		sums, err := c.Verify()
		if err != nil {
			wantText(t, err.Error(), test.failure)
		} else if test.failure != "" || len(sums) != 2 || sums[1].Path != dir+"/"+odd {
			t.Errorf("%q: got %v, want the failure %q", test.text, sums, test.failure)
		}
	}
}
