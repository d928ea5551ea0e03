package streams

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"
	"google.golang.org/protobuf/proto"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

const (
	fileBucket   = "FILES"
	chunkPrefix  = "$O." + fileBucket + ".C."
	markerPrefix = "$O." + fileBucket + ".M."
	uploadStream = "UPLOADS"
	uploadPrefix = "upload."
	chunkBytes   = 256 << 10
	// freeBytesMin is kept free for the journal, since a full disk stops the server.
	freeBytesMin = 256 << 20
)

var (
	// ErrNoFile means that a file was never stored, or has been erased.
	ErrNoFile = errors.New("there is no such file")
	// ErrFull means that the disk has no room for a file.
	ErrFull = errors.New("the server has no room for more files")
)

// Files holds uploads in JetStream's object store. Each is encrypted under a key of its own, in a
// small record with its name, so that overwriting that record erases a file of any size.
type Files struct {
	journal  *Journal
	conn     *nats.Conn
	js       jetstream.JetStream
	objects  jetstream.ObjectStore
	chunks   jetstream.Stream
	uploads  jetstream.Stream
	openedAt uint64 // The last sequence of chunks at the start.
}

// OpenFiles opens a store's files. They must be closed before it.
func OpenFiles(ctx context.Context, store *Store, log zerolog.Logger) (_ *Files, err error) {
	f := &Files{journal: store.Journal}
	// A connection of its own, so that no commit waits behind an upload.
	if f.conn, err = Connect(store.server, log); err != nil {
		return nil, err
	}
	if err := f.open(ctx); err != nil {
		f.Close()
		return nil, fmt.Errorf("open the files: %w", err)
	}
	return f, nil
}

func (f *Files) open(ctx context.Context) (err error) {
	if f.js, err = jetstream.New(f.conn, jetstream.WithDefaultTimeout(natsTimeout)); err != nil {
		return err
	}
	// Creating what exists in the same form only opens it.
	if f.objects, err = f.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: fileBucket}); err != nil {
		return err
	}
	if f.chunks, err = f.js.Stream(ctx, "OBJ_"+fileBucket); err != nil {
		return err
	}
	f.openedAt = f.chunks.CachedInfo().State.LastSeq
	f.uploads, err = f.js.CreateStream(ctx, jetstream.StreamConfig{Name: uploadStream, Subjects: []string{uploadPrefix + ">"}})
	return err
}

// Close ends the connection.
func (f *Files) Close() { f.conn.Close() }

func fileName(organization, id string) string { return organization + "." + id }

func keyStreamOf(upload *journalv1.Upload) (cipher.Stream, error) {
	block, err := aes.NewCipher(upload.Key)
	if err != nil {
		return nil, err
	}
	return cipher.NewCTR(block, make([]byte, aes.BlockSize)), nil //nolint:gosec // Each key encrypts one file, once.
}

// Put stores a new file, and fills in its size, hash and key. The caller sees to it that nobody else
// is storing one under that id.
func (f *Files) Put(ctx context.Context, organization string, upload *journalv1.Upload, content io.Reader) error {
	upload.Key = make([]byte, keyBytes)
	_, _ = rand.Read(upload.Key) // Never fails.
	stream, err := keyStreamOf(upload)
	if err != nil {
		return err
	}
	// Not cut short with ctx, or the library would leave the chunks of a failed upload behind.
	ctx = context.WithoutCancel(ctx)
	name, hash := fileName(organization, upload.File.Id), sha256.New()
	stored, err := f.objects.Put(ctx, jetstream.ObjectMeta{Name: name, Opts: &jetstream.ObjectMetaOptions{ChunkSize: chunkBytes}},
		chunker{f.journal.dir, cipher.StreamReader{S: stream, R: io.TeeReader(content, hash)}})
	if err != nil {
		return err
	}
	upload.File.Size, upload.Sha256 = int64(stored.Size), hash.Sum(nil)
	record, err := proto.Marshal(upload)
	if err != nil {
		return err
	}
	f.journal.storing.Lock() // Keeps the record apart from the erasure of another.
	defer f.journal.storing.Unlock()
	_, err = f.js.Publish(ctx, uploadPrefix+name, record, jetstream.WithExpectLastSequencePerSubject(0))
	return err
}

// chunker fills each read, since each becomes a chunk with a sync of its own, as long as the disk has room.
type chunker struct {
	dir     string
	content io.Reader
}

func (c chunker) Read(chunk []byte) (n int, err error) {
	if free, err := freeBytes(c.dir); err != nil {
		return 0, err
	} else if free < freeBytesMin {
		return 0, ErrFull
	}
	// Not io.ReadFull, which gives the same error for a short file as for a broken connection.
	for n < len(chunk) && err == nil {
		var read int
		read, err = c.content.Read(chunk[n:])
		n += read
	}
	return n, err
}

func (f *Files) record(ctx context.Context, name string) (*jetstream.RawStreamMsg, error) {
	record, err := f.uploads.GetLastMsgForSubject(ctx, uploadPrefix+name)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, ErrNoFile
	}
	return record, err
}

// Describe gives what [Files.Put] stored about a file.
func (f *Files) Describe(ctx context.Context, organization, id string) (*journalv1.Upload, error) {
	record, err := f.record(ctx, fileName(organization, id))
	if err != nil {
		return nil, err
	}
	upload := &journalv1.Upload{}
	return upload, proto.Unmarshal(record.Data, upload)
}

// Erase makes a file unrecoverable and frees its space. Doing so again is harmless.
func (f *Files) Erase(ctx context.Context, organization, id string) error {
	name := fileName(organization, id)
	record, err := f.record(ctx, name)
	if err == nil {
		err = f.journal.paced(ctx, func() error { return f.journal.shred(f.journal.failed, f.uploads, record.Sequence) })
	}
	if err != nil && !errors.Is(err, ErrNoFile) {
		return err
	}
	if err := f.objects.Delete(ctx, name); errors.Is(err, jetstream.ErrObjectNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	// The library would keep a marker for each deleted object, and JetStream a subject in memory for it.
	return f.chunks.Purge(ctx, jetstream.WithPurgeSubject(markerPrefix+base64.URLEncoding.EncodeToString([]byte(name))))
}

// Tidy frees the chunks of uploads that a crash cut off before this start.
func (f *Files) Tidy(ctx context.Context) error {
	stream, err := f.js.Stream(ctx, "OBJ_"+fileBucket) // A handle of its own, since Info changes it.
	if err != nil {
		return err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(chunkPrefix+">"))
	if err != nil || f.openedAt == 0 {
		return err
	}
	objects, err := f.objects.List(ctx)
	if err != nil && !errors.Is(err, jetstream.ErrNoObjectsFound) {
		return err
	}
	for _, object := range objects {
		delete(info.State.Subjects, chunkPrefix+object.NUID)
	}
	for subject := range info.State.Subjects {
		// An upload of this process has all its chunks above this sequence.
		if err := stream.Purge(ctx, jetstream.WithPurgeSubject(subject), jetstream.WithPurgeSequence(f.openedAt+1)); err != nil {
			return err
		}
	}
	return nil
}

// Open gives a file's bytes. It holds one chunk at a time, where the library's reader would hold
// megabytes and a consumer for each slow download.
func (f *Files) Open(ctx context.Context, organization, id string) (io.Reader, error) {
	upload, err := f.Describe(ctx, organization, id)
	if err != nil {
		return nil, err
	}
	info, err := f.objects.GetInfo(ctx, fileName(organization, id))
	if err != nil {
		return nil, err
	}
	stream, err := keyStreamOf(upload)
	return cipher.StreamReader{S: stream, R: &chunkReader{ctx: ctx, chunks: f.chunks, subject: chunkPrefix + info.NUID, left: info.Chunks}}, err
}

type chunkReader struct {
	ctx      context.Context
	chunks   jetstream.Stream
	subject  string
	sequence uint64
	left     uint32
	chunk    bytes.Reader
}

func (r *chunkReader) Read(into []byte) (int, error) {
	if r.chunk.Len() == 0 && r.left > 0 {
		message, err := r.chunks.GetMsg(r.ctx, r.sequence+1, jetstream.WithGetMsgSubject(r.subject))
		if err != nil {
			return 0, fmt.Errorf("read a file: %w", err)
		}
		r.sequence, r.left = message.Sequence, r.left-1
		r.chunk.Reset(message.Data)
	}
	return r.chunk.Read(into)
}
