//go:build unix

package connector

import (
	"io/fs"
	"os"
	"syscall"
)

func ownedByUs(file fs.FileInfo) bool { return int(file.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() }
