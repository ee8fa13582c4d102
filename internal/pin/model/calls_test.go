package model

import (
	"os"
	"strings"
	"testing"
)

func TestEveryCallHasAHandler(t *testing.T) {
	text, err := os.ReadFile("testdata/calls.tsv")
	if err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(strings.TrimSpace(string(text)), "\n")[1:]
	for _, row := range rows {
		if name := strings.Fields(row)[0]; handlerOf(name) == nil {
			t.Errorf("%s has no handler", name)
		}
	}
	if len(rows) != 96 || len(calls()) != 96 {
		t.Errorf("%d calls are listed and %d are handled, not 96", len(rows), len(calls()))
	}
}
