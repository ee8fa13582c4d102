package lintcalls

import "testing"

func TestRolesFollowFromTheModels(t *testing.T) {
	want := map[string]routine{
		"memcpy": {"wrn", true}, "mempcpy": {"wrn", true}, "memmove": {"wrn", false}, "bcopy": {"rwn", false},
		"memset": {"w.n", false}, "bzero": {"wn", false}, "explicit_bzero": {"wn", false},
		"memcmp": {"rrn", false}, "memchr": {"s.n", false},
		"strcpy": {"ds", true}, "stpcpy": {"ds", true}, "strcat": {"ds", true}, "strncpy": {"wsn", true},
		"strlen": {"s", false}, "strnlen": {"sn", false}, "strcmp": {"ss", false}, "strncmp": {"ssn", false},
		"snprintf": {"wn", false}, "vsnprintf": {"wn", false}, "fgets": {"wn", false},
		"fread": {"wnn", false}, "fwrite": {"rnn", false},
		"read": {".wn", false}, "write": {".rn", false}, "pread": {".wn", false}, "pwrite": {".rn", false}, "send": {".rn", false},
	}
	for name, got := range library() {
		if got != want[name] {
			t.Errorf("%s is %v, want %v", name, got, want[name])
		}
	}
}
