package suggest

import "fmt"

// Hint is what to append to a message that refuses name.
func Hint(name string, valid []string) string {
	if len(valid) == 0 {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", Nearest(name, valid))
}
