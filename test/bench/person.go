package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"time"

	"google.golang.org/protobuf/proto"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
	"github.com/holdfast-chat/holdfast/proto/holdfast/v1/holdfastv1connect"
	"github.com/holdfast-chat/holdfast/test/process"
)

// person asks the questions of one conversation, as protobuf Connect requests on one kept-alive
// HTTP/1.1 connection. It writes them itself: http.Client costs two more goroutines a connection.
type person struct {
	conn    net.Conn
	reader  *bufio.Reader
	head    []byte // The request up to the value of its Content-Length.
	request *holdfastv1.SendMessageRequest
	sending []byte
	answer  bytes.Buffer

	texts    corpus
	nextText int
	receipts <-chan string

	// The latest run.
	questionIDs []string
	latencies   []time.Duration
	lastReplyID string
}

func newPerson(ctx context.Context, address string, owner *process.Owner, conversationID string, texts corpus, partner *agent) (*person, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	return &person{
		conn:   conn,
		reader: bufio.NewReader(conn),
		head: fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/proto\r\nContent-Length: ",
			holdfastv1connect.ChatServiceSendMessageProcedure, address, owner.Token),
		request:  &holdfastv1.SendMessageRequest{OrganizationId: owner.OrganizationID, ConversationId: conversationID},
		texts:    texts,
		nextText: partner.nextText,
		receipts: partner.receipts,
	}, nil
}

// talk takes one turn after another, at least one, and starts none after the deadline.
func (p *person) talk(ctx context.Context, deadline time.Time) error {
	p.questionIDs, p.latencies = p.questionIDs[:0], p.latencies[:0]
	for asked := time.Now(); ; {
		id, err := p.send(p.texts.question(p.nextText))
		if err != nil {
			return fmt.Errorf("send a question: %w", err)
		}
		p.nextText++
		select {
		case p.lastReplyID = <-p.receipts:
		case <-ctx.Done():
			return ctx.Err()
		}
		now := time.Now()
		p.questionIDs, p.latencies = append(p.questionIDs, id), append(p.latencies, now.Sub(asked))
		if asked = now; now.After(deadline) {
			return nil
		}
	}
}

func (p *person) send(text string) (messageID string, err error) {
	p.request.ClientMessageId, p.request.Text = randomID(), text
	p.sending = strconv.AppendInt(append(p.sending[:0], p.head...), int64(proto.Size(p.request)), 10)
	if p.sending, err = (proto.MarshalOptions{}).MarshalAppend(append(p.sending, "\r\n\r\n"...), p.request); err != nil {
		return "", err
	}
	if _, err := p.conn.Write(p.sending); err != nil {
		return "", err
	}

	response, err := http.ReadResponse(p.reader, nil)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	p.answer.Reset()
	if _, err := p.answer.ReadFrom(response.Body); err != nil {
		return "", err
	}
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s", response.Status, &p.answer)
	}
	var sent holdfastv1.SendMessageResponse
	err = proto.Unmarshal(p.answer.Bytes(), &sent)
	return sent.GetMessage().GetId(), err
}

func (p *person) endsWithLastTurn(newest []*holdfastv1.Message) bool {
	if len(newest) != 2 {
		return false
	}
	question, reply := newest[0], newest[1]
	return question.GetId() == p.questionIDs[len(p.questionIDs)-1] && question.GetText() == p.texts.question(p.nextText-1) &&
		question.GetChip() == holdfastv1.Chip_CHIP_RESPONDED &&
		reply.GetId() == p.lastReplyID && reply.GetText() == p.texts.answer(p.nextText-1)
}

// randomID is as long and as scattered as the ids of real apps and Gateways. A counter would be
// kinder to the server's indexes.
func randomID() string {
	var id [32]byte
	return string(strconv.AppendUint(strconv.AppendUint(id[:0], rand.Uint64(), 16), rand.Uint64(), 16))
}
