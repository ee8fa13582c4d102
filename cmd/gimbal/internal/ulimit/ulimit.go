// Package ulimit refuses a limit under which Go would soon crash. It acts as it is
// initialized, and must come before the packages that would. So it imports little, not even strings.
package ulimit

import (
	"os"
	"strconv"
	"syscall"
)

const (
	// What must be left for the heap and the threads' stacks.
	neededKiB = 128 << 10
	// Go reserves more when there is room for it, so what it has now does not tell what will do.
	advisedKiB = "2000000"
	// With fewer, Go cannot open a file. An engine checks for what it needs itself.
	neededDescriptors = 10
)

func init() {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) == nil && limit.Cur < neededDescriptors {
		refuse("the limit on open files is " + strconv.FormatUint(limit.Cur, 10) + ", which is too few; raise it with 'ulimit -n'")
	}
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) == nil && int64(limit.Cur) >= 0 {
		fitAddressSpace(limit.Cur >> 10)
	}
}

func fitAddressSpace(limitKiB uint64) {
	if _, set := os.LookupEnv("MALLOC_ARENA_MAX"); !set { // as threads.go does for this process, so that its servers can start
		_ = os.Setenv("MALLOC_ARENA_MAX", "1")
	}
	// A hidden command needs less, and may be run by a build under a limit of that build's own.
	hidden := len(os.Args) > 1 && len(os.Args[1]) > 2 && os.Args[1][:2] == "__"
	if !hidden && usedKiB()+neededKiB > limitKiB {
		refuse("the limit on address space is " + strconv.FormatUint(limitKiB, 10) +
			" KiB, which leaves too little beside what Go reserves; raise it with 'ulimit -v' to " + advisedKiB + " or more")
	}
}

func refuse(why string) {
	_, _ = os.Stderr.WriteString("gimbal: " + why + "\n")
	os.Exit(2)
}

func usedKiB() uint64 {
	text, _ := os.ReadFile("/proc/self/statm")
	pages := uint64(0)
	for i := 0; i < len(text) && text[i] != ' '; i++ {
		pages = 10*pages + uint64(text[i]-'0')
	}
	return pages * uint64(os.Getpagesize()) >> 10
}
