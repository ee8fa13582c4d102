// Command release stores a copy of what a release promises: the export data of
// the public Go packages, and the descriptors of the pass protocol. This
// package's tests check the checkout against every stored copy.
//
// From the module's root:
//
//	go run ./cmd/internal/release NAME [CHECKOUT]
//
// CHECKOUT holds the release's source, and is the current directory by default.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
)

// Each release has a directory under releasesDir, with these two files.
const (
	releasesDir    = "cmd/internal/release/testdata"
	exportDataFile = "go.export"
	descriptorFile = "proto.binpb"
)

func main() {
	log.SetFlags(0)
	args := append(os.Args[1:], ".")
	if len(args) < 2 || len(args) > 3 {
		log.Fatal("usage: go run ./cmd/internal/release NAME [CHECKOUT]")
	}
	if err := store(filepath.Join(releasesDir, args[0]), args[1]); err != nil {
		log.Fatal(err)
	}
}

// store makes dir, which must be new: a stored release never changes.
func store(dir, checkout string) error {
	exports, err := exportData(checkout)
	if err != nil {
		return err
	}
	descriptors, err := descriptorSet(checkout)
	if err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return fmt.Errorf("cannot store the release: %w", err)
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, exportDataFile), exports, 0o666),
		os.WriteFile(filepath.Join(dir, descriptorFile), descriptors, 0o666))
}

// breaks lists what the checkout has broken of the release that is stored in dir.
func breaks(dir, checkout string) ([]string, error) {
	exports, err := os.ReadFile(filepath.Join(dir, exportDataFile))
	if err != nil {
		return nil, err
	}
	descriptors, err := os.ReadFile(filepath.Join(dir, descriptorFile))
	if err != nil {
		return nil, err
	}
	inGo, goErr := goBreaks(exports, checkout)
	inProto, protoErr := protoBreaks(descriptors, checkout)
	return append(inGo, inProto...), errors.Join(goErr, protoErr)
}
