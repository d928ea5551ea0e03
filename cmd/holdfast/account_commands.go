package main

// accountCommands are the top-level commands for accounts, and for the operator's say over them.
type accountCommands struct {
	Account       accountCommand       `cmd:"" help:"Show, rename and delete your account."`
	ResetLink     resetLinkCommand     `cmd:"" help:"Print a link with which someone chooses a new password."`
	ResetPassword resetPasswordCommand `cmd:"" help:"Spend a reset link, and save the login."`
	Operator      operatorCommand      `cmd:"" group:"Server:" help:"List, suspend and resume organizations, through the data folder."`
}
