// Command gimbal runs GCC passes, written in Go or any language with gRPC, over
// a whole parallel build.
package main

import (
	"os"

	_ "github.com/gimbal-gcc/gimbal/cmd/gimbal/internal/ulimit" // checks the limits that Go itself needs
	"github.com/gimbal-gcc/gimbal/cmd/gimbal/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
