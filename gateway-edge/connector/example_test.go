package connector_test

import (
	"context"
	"log"
	"os"
	"os/signal"
	"strings"

	"github.com/holdfast-chat/holdfast/gateway-edge/connector"
)

func ExampleRun() {
	shout := func(_ context.Context, turn *connector.Turn) (string, error) {
		return strings.ToUpper(turn.Text), nil
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := connector.Run(ctx, connector.Config{
		Server:    "https://chat.example.org",
		SetupCode: os.Getenv("SETUP_CODE"),
		StateDir:  "shout-state",
		Agents:    []connector.Agent{{Name: "Shout", Handler: connector.HandlerFunc(shout)}},
	}); err != nil {
		log.Print(err)
	}
}
