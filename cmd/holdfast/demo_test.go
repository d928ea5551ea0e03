package main

import (
	"os"
	"testing"
)

func TestDemo(t *testing.T) {
	s := newSite(t)
	before, _ := savedLogin()
	holdfast(t, "demo", "--data", s.data, "--listen", "127.0.0.1:0").fails("holds a real server's store")

	demo := holdfast(t, "demo", "--listen", "127.0.0.1:0")
	sample := demo.out.await(t, `(?s)scripted.*holdfast trace (\S+)`)
	if after, _ := savedLogin(); after != before {
		t.Error("the demo changed the saved login")
	}
	holdfast(t, "login", demo.out.await(t, `\S+/signin#\S+`)).prints(demoOwner)
	holdfast(t, "trace", sample).prints("Echo on Scripted demo")
	holdfast(t, "send", "--to", "Echo", "--wait", "marco").prints(`(?s)script.*marco$`)
	holdfast(t, "send", "--to", "Gremlin", "--wait", "well?").fails("Gremlin did not answer")
	holdfast(t, "send", "--to", "Gremlin", "--wait", "well?").prints("That worked")
	holdfast(t, "history", "Nomad").prints(`(?s)lid now closes.*OFFLINE.*No hurry`)
	holdfast(t, "status", "agents").prints(`(?i)Penny.*AI account`)
	holdfast(t, "send", "--to", "Sloth", "--wait", "report").err.await(t, "Sloth: Reading your message")

	demo.interrupt()
	demo.succeeds()
	if _, err := os.Stat(demo.out.await(t, `its data in (.*)\.\n`)); !os.IsNotExist(err) {
		t.Errorf("the temporary folder is still there: %v", err)
	}
}

func TestAKeptDemoStartsAgain(t *testing.T) {
	newHome(t)
	var samples []string
	for range 2 {
		demo := holdfast(t, "demo", "--data", "kept", "--listen", "127.0.0.1:0")
		samples = append(samples, demo.out.await(t, `holdfast trace (\S+)`))
		t.Setenv("HOLDFAST_SERVER", "")
		t.Setenv("HOLDFAST_TOKEN", "")
		holdfast(t, "login", demo.out.await(t, `\S+/signin#\S+`)).prints(demoOwner)
		holdfast(t, "logout").succeeds()
		t.Setenv("HOLDFAST_SERVER", demo.out.await(t, `HOLDFAST_SERVER=(\S+)`))
		t.Setenv("HOLDFAST_TOKEN", demo.out.await(t, `HOLDFAST_TOKEN=(\S+)`))
		holdfast(t, "send", "--to", "Echo", "--wait", "marco").prints(`marco$`)
		demo.interrupt()
		demo.succeeds()
	}
	if samples[0] != samples[1] {
		t.Errorf("the sample history was written twice: %q", samples)
	}
}
