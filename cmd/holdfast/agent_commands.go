package main

// agentCommands are the commands with which a script acts as one of a connector's agents.
type agentCommands struct {
	Post connectPostCommand `cmd:"" help:"Post as one of this machine's agents, in a turn or at any time."`
	Turn connectTurnCommand `cmd:"" help:"In an agent's program: read the history, react, or show progress."`
}
