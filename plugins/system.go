package plugins

import (
	"errors"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// On Windows, go-plugin listens on a TCP port and not on a Unix socket, and a program is known by its name.
const onWindows = runtime.GOOS == "windows"

// inherited names the variables of the host's environment that plugins get.
func inherited() []string {
	if onWindows {
		return []string{"PATH", "USERPROFILE", "TMP", "TEMP", "SYSTEMROOT"}
	}
	return []string{"PATH", "HOME", "TMPDIR", "LANG", "LC_ALL"}
}

const programSuffix = ".exe"

func isProgram(info fs.FileInfo) bool {
	if onWindows {
		return info.Mode().IsRegular() && strings.EqualFold(filepath.Ext(info.Name()), programSuffix)
	}
	return info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// programFile lets one command name a plugin on every system.
func programFile(path string) string {
	if onWindows && filepath.Ext(path) == "" {
		return path + programSuffix
	}
	return path
}

// checkAddress refuses one that would be open to the machine's other users. On Windows, certificates keep them out.
func checkAddress(network, address string) error {
	if onWindows {
		if port, err := netip.ParseAddrPort(address); network != "tcp" || err != nil || !port.Addr().IsLoopback() {
			return errors.New("on Windows a plugin listens on a loopback port, with go-plugin's AutoMTLS")
		}
		return nil
	}
	if network != "unix" {
		return errors.New("a plugin listens on a Unix socket in the folder PLUGIN_UNIX_SOCKET_DIR")
	}
	return nil
}

// socketParent is the temporary folder, unless that would leave a socket's path too
// long for the system's limit of about 100 bytes.
func socketParent() string {
	if dir := os.TempDir(); len(dir) <= 60 || onWindows {
		return dir
	}
	return "/tmp"
}
