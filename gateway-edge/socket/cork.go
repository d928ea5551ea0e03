package socket

import (
	"bufio"
	"cmp"
	"net"
	"net/http"
	"sync"
)

const corkBytes = 32 << 10

var corkBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, corkBytes) }}

// cork is a connection whose writes can be sent together, since the WebSocket library would make a
// system call for each frame.
type cork struct {
	net.Conn
	// turn is a lock. Control frames come from other goroutines.
	turn chan struct{}
	held *bufio.Writer
}

func newCork() *cork { return &cork{turn: make(chan struct{}, 1)} }

func (c *cork) Write(data []byte) (int, error) {
	c.turn <- struct{}{}
	defer func() { <-c.turn }()
	if c.held != nil {
		return c.held.Write(data)
	}
	return c.Conn.Write(data)
}

// together holds back what write writes, and then sends it.
func (c *cork) together(write func() error) error {
	buffer, _ := corkBuffers.Get().(*bufio.Writer)
	defer corkBuffers.Put(buffer)
	buffer.Reset(c.Conn)
	c.turn <- struct{}{}
	c.held = buffer
	<-c.turn

	err := write()

	c.turn <- struct{}{}
	defer func() { <-c.turn }()
	c.held = nil
	return cmp.Or(err, buffer.Flush())
}

// corking puts a cork into the connection that an upgrade takes over.
type corking struct {
	http.ResponseWriter
	cork *cork
}

func (c corking) Hijack() (_ net.Conn, buffers *bufio.ReadWriter, err error) {
	c.cork.Conn, buffers, err = http.NewResponseController(c.ResponseWriter).Hijack()
	return c.cork, buffers, err
}
