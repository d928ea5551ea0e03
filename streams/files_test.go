package streams

import (
	"io"
	"strings"
	"testing"

	"github.com/rs/zerolog"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func TestErasedFilesAndBrokenUploadsLeaveNothing(t *testing.T) {
	ctx := t.Context()
	succeed := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	store, err := Open(ctx, t.TempDir(), zerolog.Nop())
	succeed(err)
	defer store.Close()
	files, err := OpenFiles(ctx, store, zerolog.Nop())
	succeed(err)
	for _, id := range []string{"kept", "erased"} {
		succeed(files.Put(ctx, "org", &journalv1.Upload{File: &holdfastv1.File{Id: id}}, strings.NewReader(id)))
	}
	succeed(files.Erase(ctx, "org", "erased"))
	succeed(files.Erase(ctx, "org", "erased"))
	_, err = files.js.Publish(ctx, chunkPrefix+"broken", []byte("x"))
	succeed(err)
	files.Close()

	files, err = OpenFiles(ctx, store, zerolog.Nop())
	succeed(err)
	defer files.Close()
	_, err = files.js.Publish(ctx, chunkPrefix+"running", []byte("x"))
	succeed(err)
	succeed(files.Tidy(ctx))
	kept, err := files.Open(ctx, "org", "kept")
	succeed(err)
	content, err := io.ReadAll(kept)
	succeed(err)
	info, err := files.chunks.Info(ctx)
	succeed(err)
	if string(content) != "kept" || info.State.Msgs != 3 {
		t.Errorf("read %q, and %d messages are left where a file has two and a running upload one", content, info.State.Msgs)
	}
}
