// Package wildcard matches names against globs in which * stands for any text, slashes included.
package wildcard

import (
	"fmt"
	"path"
	"strings"
)

// Check rejects a glob that is malformed.
func Check(glob string) error {
	if _, err := path.Match(glob, ""); err != nil {
		return fmt.Errorf(`%w; a backslash makes [ plain text`, err)
	}
	return nil
}

// Match hides slashes from path.Match, so that * matches them too, as in operator/.
func Match(glob, text string) bool {
	matched, _ := path.Match(strings.ReplaceAll(glob, "/", "\x00"), strings.ReplaceAll(text, "/", "\x00"))
	return matched
}

var quoter = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `,`, `\,`)

// Quote returns a glob that matches only text. It also escapes commas, which separate a flag's options.
func Quote(text string) string { return quoter.Replace(text) }
