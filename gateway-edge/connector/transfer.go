package connector

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

const (
	stallTimeout   = time.Minute // A transfer that keeps moving has no time limit.
	answerBytesMax = 64 << 10
)

// transferDelays lie between attempts. The files of one message share them, so that a failing server
// holds the message up only once.
var transferDelays = [...]time.Duration{time.Second, 5 * time.Second, 25 * time.Second}

var errStalled = fmt.Errorf("the transfer stood still for %s", stallTimeout)

func httpClient(config Config, roots *x509.CertPool) *http.Client {
	return safe.Client(&http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: config.Dial, DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: roots},
	})
}

// statusError is an answer that is no success.
type statusError struct {
	status int
	code   string
}

func (e *statusError) Error() string {
	if e.code == "" {
		return fmt.Sprintf("the server answered HTTP %d", e.status)
	}
	return fmt.Sprintf("the server answered HTTP %d (%.64s)", e.status, e.code)
}

func mayPass(err error) bool {
	refused, ok := errors.AsType[*statusError](err)
	return !ok || refused.status == http.StatusRequestTimeout || refused.status == http.StatusTooManyRequests ||
		refused.status >= 500 && refused.status != http.StatusInsufficientStorage
}

// transfers moves the files of one message.
type transfers struct {
	*connector
	failures int
}

// persist repeats a transfer that may yet succeed. It waits out the server's absence.
func (t *transfers) persist(ctx context.Context, transfer func() error) error {
	for {
		if _, err := t.link.await(ctx); err != nil {
			return err
		}
		err := transfer()
		if err == nil || !mayPass(err) || t.failures == len(transferDelays) || !sleep(ctx, transferDelays[t.failures]) {
			return err
		}
		t.failures++
	}
}

// exchange makes one request of the files endpoint, and passes a successful answer to read.
func (c *connector) exchange(ctx context.Context, method, path, contentType string, body []byte, read func(io.Reader) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(errStalled) })
	defer stall.Stop()
	request, err := http.NewRequestWithContext(ctx, method, c.credential.Server+wire.FilesPath+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.credential.ConnectorToken)
	if body != nil {
		request.Header.Set("Content-Type", contentType)
		request.Body = io.NopCloser(moving{request.Body, stall})
	}
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		var problem wire.Problem
		_ = json.UnmarshalRead(io.LimitReader(response.Body, answerBytesMax), &problem) // The status is enough.
		return &statusError{response.StatusCode, problem.Code}
	}
	return read(moving{response.Body, stall})
}

// moving puts a deadline off with each read.
type moving struct {
	from  io.Reader
	stall *time.Timer
}

func (m moving) Read(into []byte) (int, error) {
	m.stall.Reset(stallTimeout)
	return m.from.Read(into)
}
