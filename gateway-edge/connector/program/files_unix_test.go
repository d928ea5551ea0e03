//go:build unix

package program

import (
	"io"
	"testing"

	"github.com/holdfast-chat/holdfast/gateway-edge/connector"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

func TestAProgramIsToldWhichFilesAreMissing(t *testing.T) {
	turn := &connector.Turn{Dir: t.TempDir(), Files: []connector.File{
		{File: wire.File{Name: "one\nline"}, Err: io.ErrUnexpectedEOF},
		{File: wire.File{Name: "here"}, Path: "here"},
		{File: wire.File{Name: "$(two)"}, Err: io.ErrUnexpectedEOF},
	}}
	if got, err := run(t.Context(), Handler{Command: `echo "$HOLDFAST_TURN_FILES_MISSING"`}, turn); got != "one line\n$(two)" {
		t.Errorf("got %q, %v", got, err)
	}
}
