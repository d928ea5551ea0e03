package main

// agentCommands are the commands with which a script acts as one of a connector's agents.
type agentCommands struct{}

var _ agentCommands
