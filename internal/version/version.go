// Package version names the build of edscore that is running.
package version

import "runtime/debug"

const module = "github.com/edscore-go/edscore"

// String returns the module's version, whether it is the program or one of its dependencies.
func String() string {
	const unknown = "(devel)"
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return unknown
	}
	for _, m := range append(info.Deps, &info.Main) {
		if m.Path == module && m.Version != "" {
			return m.Version
		}
	}
	return unknown
}
