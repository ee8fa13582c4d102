// Package gimbal carries the SDK's source inside the gimbal command. To write a
// pass, see [github.com/gimbal-gcc/gimbal/pass].
package gimbal

import (
	"embed"
	"io/fs"
)

//go:embed LICENSE go.mod go.sum ir/*.go pass/*.go pass/analysis/*.go pass/instrument/*.go pass/passtest/*.go
//go:embed internal/sdk/*/*.go
var sdk embed.FS

// SDK returns the files that `gimbal new` copies from. Which they are is not promised.
func SDK() fs.FS { return sdk }
