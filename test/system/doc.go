// Package system tests a whole node, with real NATS, SQLite, HTTP and WebSockets, on a fake clock
// and in-memory connections. Most of it is the scenario scripts in testdata; run with -rewrite to
// see what a script gives now.
package system
