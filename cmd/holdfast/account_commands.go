package main

// accountCommands are the top-level commands for accounts, and for the operator's say over them.
type accountCommands struct{}
