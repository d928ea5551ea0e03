package connector

import "io/fs"

// On Windows a new file takes its folder's permissions, whoever writes it.
func ownedByUs(fs.FileInfo) bool { return true }
