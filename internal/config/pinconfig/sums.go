package pinconfig

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"syscall"
)

// A Sum is a line of the checksum file.
type Sum struct {
	Path   string // absolute
	SHA256 string // in lower-case hexadecimal
}

// Verify checks every file that the checksum file lists, and returns the list.
func (c *Config) Verify() ([]Sum, error) {
	sums, err := readSums(c.Sums)
	if err != nil {
		return nil, err
	}
	for _, want := range sums {
		got, err := sumOf(want.Path)
		if err != nil {
			return nil, fmt.Errorf("the checksum file %s lists a file that cannot be read: %w", c.Sums, err)
		}
		if got != want.SHA256 {
			return nil, fmt.Errorf("%s does not match its checksum in %s: its SHA-256 is %s, not %s", want.Path, c.Sums, got, want.SHA256)
		}
	}
	return sums, nil
}

// readSums reads what sha256sum writes, with or without --tag. Unlike
// sha256sum -c, it refuses a malformed line, whose file would go unchecked.
func readSums(path string) ([]Sum, error) {
	text, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("a PIN server needs its checksum file, as 'sha256sum libpin_user.so > %s' writes it: %w", SumsName, err)
	}
	form := regexp.MustCompile(`^(\\?)(?:([[:xdigit:]]{64})[ \t][ *]?(.+)|SHA256 ?\((.+)\) ?= ?([[:xdigit:]]{64}))$`)
	var sums []Sum
	for i, line := range regexp.MustCompile(`\r\n?|\n`).Split(string(text), -1) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		match := form.FindStringSubmatch(line)
		if match == nil {
			return nil, fmt.Errorf("%s:%d: the line is not a SHA-256 checksum and a file name", path, i+1)
		}
		name := match[3] + match[4]
		if escaped := match[1] != ""; escaped {
			name = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r").Replace(name)
		}
		sums = append(sums, Sum{Path: beside(path, name), SHA256: strings.ToLower(match[2] + match[5])})
	}
	if len(sums) == 0 {
		return nil, fmt.Errorf("the checksum file %s lists no file", path)
	}
	return sums, nil
}

func sumOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// Stamp returns a text that changes whenever the server or the result of Verify
// may have changed. It reads none of the listed files.
func (c *Config) Stamp() (string, error) {
	sums, err := readSums(c.Sums)
	if err != nil {
		return "", err
	}
	var stamp strings.Builder
	for _, file := range append(sums, Sum{Path: c.Server}) {
		var info syscall.Stat_t
		failure := syscall.Stat(file.Path, &info)
		fmt.Fprintf(&stamp, "%q %v %v %v %v %v\n", file, failure, info.Dev, info.Ino, info.Size, info.Ctim)
	}
	return stamp.String(), nil
}
