// Command gimbal runs GCC passes, written in Go or any language with gRPC, over
// a whole parallel build.
package main

import (
	"os"

	"github.com/gimbal-gcc/gimbal/cmd/gimbal/internal/cli"
	_ "github.com/gimbal-gcc/gimbal/cmd/gimbal/internal/ulimit" // checks the limits that Go itself needs
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
