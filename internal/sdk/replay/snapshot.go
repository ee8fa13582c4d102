// Package replay saves the request that a pass has failed on, and runs it again without GCC.
package replay

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/prune"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

const (
	formatName    = "gimbal snapshot"
	formatVersion = 1

	maxFileSize = 1 << 30
	keptFiles   = 1000
	keptBytes   = 256 << 20
)

// A Snapshot is one request to a pass. Every later release must read what any
// release has saved.
type Snapshot struct {
	Format   string            `json:"format"`
	Version  int               `json:"version"`
	Pass     string            `json:"pass"`
	At       string            `json:"at"`
	Options  map[string]string `json:"options"`
	Inputs   map[string][]byte `json:"inputs,omitempty"` // the contents of INPUT options
	Answers  []Answer          `json:"answers"`
	Tables   [][]byte          `json:"tables"`   // each a gimbal.v1.Tables
	Function []byte            `json:"function"` // a gimbal.v1.Function or Module
}

// An Answer is what GCC said to a gimbal.v1.Question.
type Answer struct {
	Question
	Value   int64  `json:"value"`
	Passing []byte `json:"passing,omitempty"` // a gimbal.v1.Passing
	Name    []byte `json:"name,omitempty"`
	Lives   []byte `json:"lives,omitempty"` // a gimbal.v1.Lives
}

// A Question has the fields of a gimbal.v1.Question.
type Question struct {
	Kind     int32  `json:"kind"`
	A        uint32 `json:"a"`
	B        uint32 `json:"b"`
	Function uint32 `json:"function,omitempty"`
}

func questionOf(q *wire.Question) Question { return Question{int32(q.Kind), q.A, q.B, q.Function} }

// Save writes the snapshot into dir, under a name that follows from its
// contents, and removes the oldest ones if dir has grown too large.
func (s Snapshot) Save(dir string) (path string, err error) {
	s.Format, s.Version = formatName, formatVersion
	data, err := json.MarshalIndent(s, "", " ")
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(data)
	path = filepath.Join(dir, fmt.Sprintf("%.40s-%x.json", s.Pass, sum[:6]))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	if err := renameio.WriteFile(path, append(data, '\n'), 0o600, renameio.WithTempDir(dir)); err != nil {
		return "", err
	}
	prune.Oldest(dir, keptFiles, keptBytes)
	return path, nil
}

// Load reads a saved snapshot.
func Load(path string) (*Snapshot, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	s, err := read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

func read(file *os.File) (*Snapshot, error) {
	if info, err := file.Stat(); err == nil && info.Size() > maxFileSize {
		return nil, errors.New("the file is over the limit of 1 GiB")
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize))
	if err != nil {
		return nil, err
	}
	s := &Snapshot{}
	err = json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), s)
	switch {
	case s.Format == formatName && s.Version != formatVersion: // whose fields may have other types
		return nil, fmt.Errorf("its version is %d, and this gimbal reads version %d", s.Version, formatVersion)
	case err != nil:
		return nil, fmt.Errorf("not a gimbal snapshot, or a damaged one: %w", err)
	case s.Format != formatName:
		return nil, errors.New("not a gimbal snapshot")
	}
	if _, err := s.decode(); err != nil {
		return nil, fmt.Errorf("the snapshot is damaged: %w", err)
	}
	return s, nil
}

func (s *Snapshot) decode() ([]*ir.Func, error) {
	unit := ir.NewUnit()
	for _, tables := range s.Tables {
		if err := unit.AddTables(tables); err != nil {
			return nil, err
		}
	}
	funcs, err := host.Funcs(unit, s.Function, nil)
	if err == nil && len(funcs) == 0 {
		err = errors.New("it has no function")
	}
	return funcs, err
}
