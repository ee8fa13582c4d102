package ir_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/sdk/replay"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
)

// examplePath holds what GCC made of testdata/example.c, so that examples run without GCC.
const examplePath = "testdata/example.json"

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// exampleFunc returns a function of testdata/example.c.
func exampleFunc(name string) *ir.Func {
	snapshot, unit := must(replay.Load(examplePath)), ir.NewUnit()
	for _, tables := range snapshot.Tables {
		if err := unit.AddTables(tables); err != nil {
			panic(err)
		}
	}
	return named(must(unit.DecodeModule(snapshot.Function)), name)
}

func TestSavedExampleMatchesItsSource(t *testing.T) {
	unit, snapshot := saved(t, testenv.GCC(t), "identity-unit", "testdata/example.c")
	if os.Getenv("GIMBAL_UPDATE") != "" {
		for n, encoded := range snapshot.Tables {
			snapshot.Tables[n] = withoutDirectories(t, encoded)
		}
		text := testenv.ReadFile(t, must(snapshot.Save(t.TempDir())))
		if err := os.WriteFile(examplePath, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, fn := range must(unit.DecodeModule(snapshot.Function)).Funcs() {
		want := strings.ReplaceAll(fn.String(), fn.Pos().File, "example.c")
		if got := exampleFunc(fn.Name()).String(); got != want {
			t.Errorf("%s has\n%s\nbut GCC gives\n%s\nSet GIMBAL_UPDATE=1 to save that.", examplePath, got, want)
		}
	}
}

func withoutDirectories(t *testing.T, encoded []byte) []byte {
	var tables wire.Tables
	if err := tables.UnmarshalVT(encoded); err != nil {
		t.Fatal(err)
	}
	if tables.Unit != nil {
		tables.Unit.Source, tables.Unit.Directory = []byte("example.c"), nil
	}
	for n, file := range tables.Files {
		tables.Files[n] = []byte(filepath.Base(string(file)))
	}
	return must(tables.MarshalVT())
}
