package main

import (
	"os"
	"strings"
	"testing"
)

// servePrivately starts a server with a private CA, and gives its URL and the CA file that it printed.
func servePrivately(t *testing.T) (url, caFile string) {
	newHome(t)
	t.Setenv("GOGC", "100") // So that serve leaves this process's collector alone.
	serving := holdfast(t, "serve", "--data", "store", "--listen", "127.0.0.1:0", "--private-ca", "--setup-token", "setup-token")
	return serving.out.await(t, `(https://\S+)/setup`), serving.out.await(t, `(?m)^  '?(.+ca\.pem)'?$`)
}

func copyFile(t *testing.T, from, to string) {
	t.Helper()
	data, err := os.ReadFile(from)
	if err == nil {
		err = os.WriteFile(to, data, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestATurnOverThePrivateCA(t *testing.T) {
	url, _ := servePrivately(t)
	holdfast(t, append([]string{"setup", "--data", "store", "--password", ownerPassword}, ownerFlags...)...).succeeds()
	added := holdfast(t, "gateways", "add", "laptop", "--data", "store")
	code := added.line()
	agent := []string{"--agent", "Assistant", "--exec", "cat"}
	holdfast(t, append([]string{"connect", "--server", url, "--setup-code", code, "--state", "other"}, agent...)...).
		fails("unknown authority.*--ca-file")

	gateway := holdfast(t, strings.Fields(added.err.await(t, `(?m)^  holdfast (connect .*)$`))...)
	awaitAgents(t, 1)
	holdfast(t, "send", "--wait", "--to", "Assistant", "over TLS").prints("over TLS")

	gateway.interrupt()
	gateway.succeeds()
	holdfast(t, append([]string{"connect", "--state", added.err.await(t, `--state (\S+)`)}, agent...)...)
	holdfast(t, "send", "--wait", "--to", "Assistant", "remembered").prints("remembered")
}

func TestALoginRemembersThePrivateCA(t *testing.T) {
	url, caFile := servePrivately(t)
	copyFile(t, caFile, "download.pem")
	setup := append([]string{"setup", "--server", url, "--setup-token", "setup-token", "--password", ownerPassword}, ownerFlags...)
	holdfast(t, setup...).fails("unknown authority.*--ca-file")
	holdfast(t, append(setup, "--ca-file", "download.pem")...).succeeds()
	first, err := savedLogin()
	if err != nil {
		t.Fatal(err)
	}

	newHome(t)
	copyFile(t, caFile, "download.pem")
	login := []string{"login", "--server", url, "--email", "mina@example.com", "--password", ownerPassword}
	holdfast(t, "agents", "--server", url, "--token", first.Token).fails("unknown authority.*--ca-file")
	holdfast(t, "agents", "--server", url, "--token", first.Token, "--ca-file", "download.pem").succeeds()
	holdfast(t, login...).fails("unknown authority.*--ca-file")
	holdfast(t, append(login, "--ca-file", "nowhere.pem")...).fails("nowhere.pem.*copy of the server's ca.pem")
	holdfast(t, append(login, "--ca-file", os.DevNull)...).fails("holds no PEM certificate")
	holdfast(t, append(login, "--ca-file", "download.pem")...).succeeds()
	if err := os.Remove("download.pem"); err != nil {
		t.Fatal(err)
	}
	holdfast(t, login...).succeeds()
	holdfast(t, "login", first.signInLink()).succeeds()

	added := holdfast(t, "gateways", "add", "laptop")
	holdfast(t, strings.Fields(added.err.await(t, `(?m)^  holdfast (connect .*)$`))...)
	awaitAgents(t, 1)
}
