package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// version is what the Go toolchain recorded about this build: the tag or else the commit, with
// "+dirty" if the files differed from it. No number is kept in the source, where it could go stale.
func version() string {
	name := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		name = info.Main.Version
	}
	return fmt.Sprintf("%s %s %s/%s", name, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
