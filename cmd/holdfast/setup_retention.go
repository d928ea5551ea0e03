package main

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"

	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/cmd/holdfast/server"
	"github.com/holdfast-chat/holdfast/gateway-edge/client"
	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
	"github.com/holdfast-chat/holdfast/streams"
)

// setFirstRetention acts as the new Owner: on the store in dataDir if no server holds it, or else at the
// login's address.
func setFirstRetention(ctx context.Context, login credentials, dataDir string, log zerolog.Logger, period *holdfastv1.Retention) error {
	request := &holdfastv1.SetRetentionRequest{OrganizationId: login.OrganizationID, Retention: period}
	if dataDir != "" {
		node, err := server.Open(ctx, server.Config{DataDir: dataDir, Log: log})
		if err == nil {
			api := client.New(login.Server, login.Token, client.WithHTTPClient(&http.Client{Transport: inProcess{node.Public}}))
			_, err = api.Organizations.SetRetention(ctx, request)
			return errors.Join(err, node.Close())
		}
		if !errors.Is(err, streams.ErrInUse) {
			return err
		}
	}
	api, err := login.client()
	if err != nil {
		return err
	}
	defer api.Close()
	_, err = api.Organizations.SetRetention(ctx, request)
	return safe.ExplainTrust(err)
}

// inProcess answers requests without a network.
type inProcess struct{ http.Handler }

func (h inProcess) RoundTrip(request *http.Request) (*http.Response, error) {
	answer := httptest.NewRecorder()
	h.ServeHTTP(answer, request)
	return answer.Result(), nil
}
