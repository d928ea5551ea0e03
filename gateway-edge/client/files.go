package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/encoding/protojson"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// answerBytesMax is far above a file's description or a refusal.
const answerBytesMax = 64 << 10

var errStalled = errors.New("the transfer stood still for a minute")

// An Upload is a file for the caller's next message in a conversation.
type Upload struct {
	OrganizationID, ConversationID, Name string
	// Content is read once, and not closed.
	Content io.Reader
	// Size lets the server refuse a file that is too large before it is sent. Zero means that it is not known.
	Size int64
}

// Upload streams a file to the server. Its errors have Connect codes, as those of other calls do. An
// upload that no message names is erased after a day, so repeating one does no harm.
func (c *Client) Upload(ctx context.Context, upload Upload) (*holdfastv1.File, error) {
	ctx, moved, stop := whileMoving(ctx)
	defer stop()
	query := url.Values{"conversationId": {upload.ConversationID}, "name": {upload.Name}}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost,
		c.filesURL(upload.OrganizationID)+"?"+query.Encode(), io.TeeReader(upload.Content, moved))
	if err != nil {
		return nil, err
	}
	request.ContentLength = upload.Size
	request.Header.Set("Content-Type", "application/octet-stream")
	request.Header.Set("Expect", "100-continue") // Otherwise a refusal can be lost to a broken pipe.
	body, err := c.transfer(request)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	answer, err := io.ReadAll(io.LimitReader(body, answerBytesMax))
	if err != nil {
		return nil, brokenOff(ctx, err)
	}
	file := &holdfastv1.File{}
	if err := (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(answer, file); err != nil {
		return nil, fmt.Errorf("cannot read the server's answer: %w", err)
	}
	return file, nil
}

// Download streams a file of a message into w. After an error, w may hold a part of it.
func (c *Client) Download(ctx context.Context, organizationID, fileID string, w io.Writer) error {
	ctx, moved, stop := whileMoving(ctx)
	defer stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.filesURL(organizationID)+"/"+url.PathEscape(fileID), nil)
	if err != nil {
		return err
	}
	body, err := c.transfer(request)
	if err != nil {
		return err
	}
	defer body.Close()
	sink := &watchedWriter{Writer: w}
	if _, err = io.Copy(sink, io.TeeReader(body, moved)); err != nil && !sink.failed {
		return brokenOff(ctx, err)
	}
	return err
}

// watchedWriter tells a full disk from a lost connection, since only the second is worth another try.
type watchedWriter struct {
	io.Writer
	failed bool
}

func (w *watchedWriter) Write(data []byte) (int, error) {
	n, err := w.Writer.Write(data)
	w.failed = err != nil
	return n, err
}

func (c *Client) filesURL(organizationID string) string {
	return c.serverURL + "/files/" + url.PathEscape(organizationID)
}

// transfer gives the body of a successful answer.
func (c *Client) transfer(request *http.Request) (io.ReadCloser, error) {
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := c.http.Do(request)
	if err != nil {
		return nil, brokenOff(request.Context(), err)
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer response.Body.Close()
	var refusal struct {
		Code    connect.Code
		Message string
	}
	if json.NewDecoder(io.LimitReader(response.Body, answerBytesMax)).Decode(&refusal) == nil && refusal.Code != 0 {
		return nil, connect.NewWireError(refusal.Code, errors.New(refusal.Message))
	}
	code := connect.CodeUnknown
	switch response.StatusCode {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		code = connect.CodeUnavailable
	}
	return nil, connect.NewError(code, fmt.Errorf("the server, or a proxy in front of it, answered %s", response.Status))
}

func brokenOff(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return connect.NewError(connect.CodeUnavailable, fmt.Errorf("the transfer broke off: %w", err))
}

// whileMoving gives a context that ends once nothing has been written to moved for answerTimeout. A large
// file on a slow line may take any time as a whole.
func whileMoving(ctx context.Context) (_ context.Context, moved io.Writer, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(answerTimeout, func() { cancel(errStalled) })
	return ctx, watchdog{timer}, func() {
		timer.Stop()
		cancel(nil)
	}
}

type watchdog struct{ timer *time.Timer }

func (w watchdog) Write(data []byte) (int, error) {
	w.timer.Reset(answerTimeout)
	return len(data), nil
}
