package strict

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// watchCommand has the test binary watch a build, and print the result.
const watchCommand = "watch"

func TestMain(m *testing.M) {
	var err error
	switch role := append(os.Args, "")[1]; role {
	case Command:
		err = Exec(os.Args[2:])
	case prepareCommand, "other":
		err = exec.Command(os.Args[2], os.Args[3:]...).Run()
	case watchCommand:
		err = watchAndPrint(os.Args[2:])
	case "plain":
		err = attached(os.Args[2:]).Run()
	default:
		testenv.Main(m)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func attached(args []string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd
}

func watchAndPrint(args []string) error {
	cmd := attached(args)
	w, err := Start(cmd, os.Args[0])
	if err != nil {
		return err
	}
	if err := cmd.Wait(); err != nil {
		return err
	}
	found, err := w.Stop()
	for _, u := range found {
		fmt.Printf("%+v\n", u)
	}
	return err
}

// watched runs a build that must succeed.
func watched(t *testing.T, cmd *exec.Cmd) []Unhooked {
	t.Helper()
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	w, err := Start(cmd, testenv.Self(t))
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); err != nil {
		t.Errorf("%s: %v\n%s", cmd, err, &output)
	}
	found, err := w.Stop()
	if err != nil {
		t.Fatal(err)
	}
	return found
}
