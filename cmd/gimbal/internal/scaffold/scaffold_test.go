package scaffold

import (
	"io/fs"
	"os/exec"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal"
)

func TestTheCopyHasAllThatTheSDKImports(t *testing.T) {
	const own = "github.com/gimbal-gcc/gimbal"
	list, err := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{.Path}} {{$.ImportPath}}{{end}}", own+"/pass/...").Output()
	if err != nil || len(list) == 0 {
		t.Fatal("go list:", err)
	}
	for line := range strings.Lines(string(list)) {
		module, pkg, _ := strings.Cut(strings.TrimSpace(line), " ")
		if module != own {
			if !sdkNeeds(module) {
				t.Errorf("the SDK imports %s, whose module is not in sdkNeeds", pkg)
			}
		} else if files, _ := fs.Glob(gimbal.SDK(), strings.TrimPrefix(pkg, own+"/")+"/*.go"); len(files) == 0 {
			t.Errorf("the SDK imports %s, which sdk.go does not embed", pkg)
		}
	}
}

func TestPassName(t *testing.T) {
	for dir, want := range map[string]string{"no_gets": "no_gets", "my lint.v2": "my-lint-v2", "9": "pass-9", "検査": "pass", `"x"`: "x"} {
		if got := passName(dir); got != want {
			t.Errorf("passName(%q) = %q, want %q", dir, got, want)
		}
	}
}
