// Package scripts tests what a shell script or a model can do as an agent: the real binary as server,
// connector and command, over TLS with the private CA.
package scripts
