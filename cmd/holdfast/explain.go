package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"connectrpc.com/connect"
)

// explain words an error for a person. The server's messages are written for people already, so they
// only lose their code.
func explain(err error) string {
	var failed *connect.Error
	if !errors.As(err, &failed) || failed.Message() == "" {
		return strings.NewReplacer(context.DeadlineExceeded.Error(), "timed out", context.Canceled.Error(), "interrupted").Replace(err.Error())
	}
	words := failed.Message()
	var network *net.OpError
	switch {
	case failed.Code() == connect.CodeCanceled:
		words = "interrupted"
	case failed.Code() == connect.CodeDeadlineExceeded:
		words = "timed out waiting for the server"
	case errors.As(failed, &network) && network.Op == "dial":
		words = fmt.Sprintf("cannot reach the server (%v); start it with `holdfast serve`, or check --server", network)
	case !connect.IsWireError(failed) && failed.Code() == connect.CodeUnimplemented:
		words = fmt.Sprintf("no Holdfast server answers at that address (%s); check --server", words)
	}
	return strings.Replace(err.Error(), failed.Error(), words, 1)
}
