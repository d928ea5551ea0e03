package connector

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

// Other processes reach a running connector through a Unix socket in a folder that only its user can
// enter. A connection carries one request and its answer, as JSON.

const (
	addressFile          = "address"
	socketPathBytesMax   = 100 // The smallest system limit is 104.
	localRequestBytesMax = 64 << 20
)

// localRequest has AwaitPost, or a turn and one of the fields after it.
type localRequest struct {
	AwaitPost string        `json:"await_post,omitzero"`
	Turn      string        `json:"turn,omitzero"`
	Progress  *string       `json:"progress,omitzero"`
	Attach    *Attachment   `json:"attach,omitzero"`
	React     *string       `json:"react,omitzero"`
	Remove    bool          `json:"remove,omitzero"`
	History   *HistoryQuery `json:"history,omitzero"`
	CountPost string        `json:"count_post,omitzero"`
}

type localAnswer struct {
	Receipt Receipt       `json:"receipt,omitzero"`
	Page    *HistoryPage  `json:"page,omitzero"`
	Count   int           `json:"count,omitzero"`
	Error   string        `json:"error,omitzero"`
	Refusal *RefusalError `json:"refusal,omitzero"`
}

var anyText = jsontext.AllowInvalidUTF8(true)

// listen serves other processes until ctx ends.
func (c *connector) listen(ctx context.Context) (err error) {
	dir := filepath.Join(c.StateDir, runFolder)
	socketDir := dir
	if len(filepath.Join(dir, "socket")) > socketPathBytesMax {
		if socketDir, err = os.MkdirTemp("", c.socketDirPrefix()); err != nil {
			return err
		}
	}
	address := filepath.Join(socketDir, "socket")
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, addressFile), []byte(address), 0o600)); err != nil {
		return err
	}
	listener, err := net.Listen("unix", address)
	if err != nil {
		return err
	}
	c.tasks.Go(func() {
		<-ctx.Done()
		listener.Close()
		c.removeSocket()
	})
	c.tasks.Go(func() {
		for ctx.Err() == nil {
			if conn, err := listener.Accept(); err == nil {
				c.tasks.Go(func() { c.serveLocal(ctx, conn) })
			} else {
				sleep(ctx, time.Second) // Out of descriptors, for now.
			}
		}
	})
	return nil
}

// removeSocket also finds one that a crash left outside the state folder.
func (c *connector) removeSocket() {
	path := filepath.Join(c.StateDir, runFolder, addressFile)
	address, _ := os.ReadFile(path)
	_ = os.Remove(path)
	// A copy of a state folder still names the socket of the original, which may be in use.
	if dir := filepath.Dir(string(address)); strings.HasPrefix(filepath.Base(dir), c.socketDirPrefix()) {
		_ = os.RemoveAll(dir) //nolint:gosec // Only this connector writes the address.
	}
}

func (c *connector) socketDirPrefix() string { return "holdfast-" + safe.Digest(c.StateDir)[:8] + "-" }

func (c *connector) serveLocal(ctx context.Context, conn net.Conn) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { conn.Close() })
	var request localRequest
	if json.UnmarshalDecode(jsontext.NewDecoder(io.LimitReader(conn, localRequestBytesMax), anyText), &request) != nil {
		return
	}
	c.tasks.Go(func() {
		_, _ = io.Copy(io.Discard, conn) // Until the caller stops waiting.
		cancel()
	})
	answer, err := c.answerLocal(ctx, request)
	if err != nil {
		answer.Error = err.Error()
		answer.Refusal, _ = errors.AsType[*RefusalError](err)
	}
	_ = json.MarshalWrite(conn, answer, anyText)
}

func (c *connector) answerLocal(ctx context.Context, request localRequest) (answer localAnswer, err error) {
	found, _ := c.attempts.Load(request.Turn)
	switch a, running := found.(*attempt); {
	case request.AwaitPost != "":
		answer.Receipt, err = c.posts.await(ctx, request.AwaitPost)
	case !running:
		err = ErrTurnEnded
	case request.Progress != nil:
		err = a.progress(*request.Progress)
	case request.Attach != nil:
		err = a.attach(request.Attach.Name, bytes.NewReader(request.Attach.Content))
	case request.React != nil:
		err = a.react(ctx, *request.React, request.Remove)
	case request.History != nil:
		answer.Page, err = a.history(ctx, *request.History)
	case request.CountPost != "":
		answer.Count, err = a.countPost(request.CountPost)
	default:
		err = errors.New("the running connector is too old for this request; restart it")
	}
	return answer, err
}

// call makes a request of the connector that runs in a state folder.
func call(ctx context.Context, stateDir string, request localRequest) (answer localAnswer, err error) {
	address, err := os.ReadFile(filepath.Join(stateDir, runFolder, addressFile))
	var conn net.Conn
	if err == nil {
		conn, err = net.DialTimeout("unix", string(address), requestTimeout)
	}
	if err != nil {
		return answer, fmt.Errorf("cannot reach the connector: %w", err)
	}
	defer conn.Close()
	// Written even if ctx has ended, so that a caller who will not wait still announces its post.
	if err = json.MarshalWrite(conn, request, anyText); err == nil {
		defer context.AfterFunc(ctx, func() { conn.Close() })()
		err = json.UnmarshalDecode(jsontext.NewDecoder(conn, anyText), &answer)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return answer, ctx.Err()
	case err != nil:
		return answer, fmt.Errorf("the connector did not answer: %w", err)
	case answer.Refusal != nil:
		return answer, answer.Refusal
	case answer.Error == ErrTurnEnded.Error():
		return answer, ErrTurnEnded
	case answer.Error != "":
		return answer, errors.New(answer.Error)
	}
	return answer, nil
}

// Dial sets the functions of a turn that runs in another process, which StateDir and Token identify.
// ctx bounds the functions that take none.
func (t *Turn) Dial(ctx context.Context) {
	ask := func(ctx context.Context, request localRequest) (localAnswer, error) {
		request.Turn = t.Token
		return call(ctx, t.StateDir, request)
	}
	t.Progress = func(text string) error {
		_, err := ask(ctx, localRequest{Progress: &text})
		return err
	}
	t.Attach = func(name string, content io.Reader) error {
		// One byte too many lets the connector refuse the file, and count it.
		data, err := io.ReadAll(io.LimitReader(content, wire.AttachmentBytesMax+1))
		if err == nil {
			_, err = ask(ctx, localRequest{Attach: &Attachment{name, data}})
		}
		return err
	}
	t.React = func(ctx context.Context, emoji string, remove bool) error {
		_, err := ask(ctx, localRequest{React: &emoji, Remove: remove})
		return err
	}
	t.History = func(ctx context.Context, query HistoryQuery) (*HistoryPage, error) {
		answer, err := ask(ctx, localRequest{History: &query})
		return answer.Page, err
	}
	t.Post = func(waiting context.Context, message Message) (Receipt, error) {
		return Post(waiting, t.StateDir, t.complete(message, func(digest string) (int, error) {
			answer, err := ask(ctx, localRequest{CountPost: digest})
			return answer.Count, err
		}))
	}
}
