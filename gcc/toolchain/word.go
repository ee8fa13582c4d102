package toolchain

import "regexp"

var plainWord = regexp.MustCompile(`^[\pL\pN_./+@:,%-]+$`)

// Word is like Quote, but for people to read: it quotes only where it must.
func Word(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return Quote(s)
}
