package client_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/holdfast-chat/holdfast/gateway-edge/client"
)

// answering gives a client whose server reads a request's head, and then writes each piece after a pause.
func answering(pause time.Duration, pieces ...string) *client.Client {
	return client.New("http://localhost", token, client.WithDial(func(context.Context, string, string) (net.Conn, error) {
		ours, theirs := net.Pipe()
		go func() {
			_, _ = http.ReadRequest(bufio.NewReader(theirs))
			for _, piece := range pieces {
				time.Sleep(pause)
				_, _ = io.WriteString(theirs, piece)
			}
			_, _ = io.Copy(io.Discard, theirs)
		}()
		return ours, nil
	}))
}

const fileHead = "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\n"

func TestADownloadMayBeSlowButNotStandStill(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got strings.Builder
		slow := answering(59*time.Second, fileHead+"a", "b", "c")
		defer slow.Close()
		if err := slow.Download(t.Context(), "org", "file", &got); err != nil || got.String() != "abc" {
			t.Errorf("got %q, error %v", &got, err)
		}
		began := time.Now()
		err := answering(0, fileHead+"a").Download(t.Context(), "org", "file", io.Discard)
		if err == nil || !strings.Contains(err.Error(), "stood still") || time.Since(began) != time.Minute {
			t.Errorf("got %v after %s", err, time.Since(began))
		}
	})
}

func TestAFailedWriteIsNotWorthAnotherDownload(t *testing.T) {
	_, closed := io.Pipe()
	closed.Close()
	c := answering(0, fileHead+"abc")
	defer c.Close()
	if err := c.Download(t.Context(), "org", "file", closed); !errors.Is(err, io.ErrClosedPipe) || client.Retryable(err) {
		t.Errorf("got %v", err)
	}
}

func TestAProxysRefusalOfAnUploadIsNamed(t *testing.T) {
	c := answering(0, "HTTP/1.1 413 Request Entity Too Large\r\nConnection: close\r\nContent-Length: 6\r\n\r\n<html>")
	defer c.Close()
	_, err := c.Upload(t.Context(), client.Upload{Content: strings.NewReader("abc"), Size: 3})
	if err == nil || !strings.Contains(err.Error(), "proxy in front of it, answered 413") || client.Retryable(err) {
		t.Errorf("got %v", err)
	}
}
