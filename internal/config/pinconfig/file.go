package pinconfig

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileSize = 1 << 20

	// In milliseconds.
	minTimeout = 50
	maxTimeout = 5000
)

// readText returns a file without its byte order mark.
func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("%s is over the limit of 1 MiB", path)
	}
	return text, err
}

func readFile(path string) (keys map[string]any, err error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	// A comment may be in any encoding, and on the last line needs a newline to end it.
	text = append(bytes.ToValidUTF8(text, []byte("?")), '\n')
	if text, err = hujson.Standardize(text); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if json.Unmarshal(text, &keys) != nil {
		return nil, errors.New(path + " does not hold a JSON object")
	}
	return keys, nil
}

// takeKeys applies the file at path. As in PIN, relative paths in it start from
// the compiler's directory.
func (c *Config) takeKeys(keys map[string]any, path, dir string) {
	pathAt := func(key string) string {
		text, isText := keys[key].(string)
		if !isText && keys[key] != nil {
			c.warnf("%s: %q must be text in quotes", path, key)
		}
		if text == "" {
			return ""
		}
		return resolve(dir, text)
	}
	if c.Server == "" {
		c.Server = pathAt("path")
	}

	c.Sums = beside(c.Server, SumsName)
	if sums := pathAt("sha256file"); sums != "" {
		if _, err := os.Stat(sums); !errors.Is(err, os.ErrNotExist) {
			c.Sums = sums
		} else {
			c.warnf("%s: there is no checksum file %s; %s applies", path, sums, c.Sums)
		}
	}

	if value, given := keys["timeout"]; given {
		if ms, _ := value.(float64); ms >= minTimeout && ms <= maxTimeout && ms == float64(int(ms)) {
			c.Timeout = time.Duration(ms) * time.Millisecond
		} else {
			c.warnf(`%s: "timeout" is a whole number of milliseconds from %d to %d, not %#v; %d applies`,
				path, minTimeout, maxTimeout, value, defaultTimeout.Milliseconds())
		}
	}
}
