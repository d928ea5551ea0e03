package service

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"image"
	_ "image/gif" // The formats whose size is read.
	_ "image/jpeg"
	_ "image/png"
	"io"
	"slices"
	"time"

	"github.com/gabriel-vasile/mimetype"
	_ "golang.org/x/image/webp"
	"golang.org/x/time/rate"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/janitor"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/projections"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
	"github.com/holdfast-chat/holdfast/streams"
)

const (
	// filesMax is how many files a person's message may have.
	filesMax = 10
	// dailyFilesMax is how many of the largest files one person or Gateway may upload in a day, so that none can fill the disk at once.
	dailyFilesMax = 50
	// sniffBytes reaches past the metadata that cameras put before a picture's size.
	sniffBytes = 256 << 10
)

var (
	// ErrNoFile is for a file that does not exist, and for one that the caller may not read.
	ErrNoFile = refusal.New(refusal.ErrNotFound, "there is no such file")

	errUploadUnusable = refusal.New(refusal.ErrNotFound, "a file was not uploaded by you for this conversation, is in another message, or is over a day old; upload it again")
	errUploadedBytes  = refusal.New(refusal.ErrLimit, "you have uploaded as much as %d of the largest files within a day; try again later", dailyFilesMax)
	errUploading      = refusal.New(refusal.ErrLimit, "too many uploads; try again in a minute")
)

// Download is a file that the caller may read.
type Download struct {
	*holdfastv1.File
	// Open gives its bytes from the start.
	Open func() (io.Reader, error)
}

func newByteLimiter(fileBytesMax int64) *limiter {
	daily := dailyFilesMax * fileBytesMax
	return newLimiter(max(24*time.Hour/time.Duration(daily), 1), int(daily))
}

// FileBytesMax gives the size of the largest file that a person may upload.
func (s *Service) FileBytesMax() int64 { return s.config.FileBytesMax }

// Upload stores a file for a person's next message in a conversation. The caller bounds its size.
func (s *Service) Upload(ctx context.Context, by Member, conversationID, name string, content io.Reader) (*holdfastv1.File, error) {
	c, err := s.readable(ctx, by, conversationID)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(by.active(), conversation.MayPost(c, by.Member)); err != nil {
		return nil, err
	}
	if !s.uploads.allow(by.UserId) {
		return nil, errUploading
	}
	return s.storeFile(ctx, c, newID(ids.File), by.UserId, name, &metered{content, s.uploadedBytes.bucket(by.UserId)})
}

// metered ends an upload once its uploader has sent too many bytes of late.
type metered struct {
	content   io.Reader
	allowance *rate.Limiter
}

func (m *metered) Read(into []byte) (int, error) {
	n, err := m.content.Read(into)
	if !m.allowance.AllowN(time.Now(), n) {
		return 0, errUploadedBytes
	}
	return n, err
}

// reserve keeps files from going into two messages at once. The caller releases them once its message is stored.
func (s *Service) reserve(messageID string, fileIDs []string) error {
	for _, id := range fileIDs {
		if holder, _ := s.storing.LoadOrStore(id, messageID); holder != messageID {
			return errUploadUnusable
		}
	}
	return nil
}

func (s *Service) release(messageID string, fileIDs []string) {
	for _, id := range fileIDs {
		s.storing.CompareAndDelete(id, messageID)
	}
}

func (s *Service) storeFile(ctx context.Context, c *journalv1.Conversation, id, uploaderID, name string, content io.Reader) (*holdfastv1.File, error) {
	// First, so that a file whose message never comes is erased even after a crash.
	if _, err := s.runtime.Ask(ctx, runtime.Request{To: ids.JanitorAddress(c.OrganizationId), Command: &journalv1.Chore{UploadId: id}}); err != nil {
		return nil, err
	}
	upload := &journalv1.Upload{File: &holdfastv1.File{Id: id, Name: input.FileName(name)}, ConversationId: c.Id, UploaderId: uploaderID, CreatedMs: time.Now().UnixMilli()}
	buffered := bufio.NewReaderSize(content, sniffBytes)
	start, err := buffered.Peek(sniffBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	upload.File.ContentType = mimetype.Detect(start).String()
	if picture, _, err := image.DecodeConfig(bytes.NewReader(start)); err == nil {
		upload.File.Width, upload.File.Height = int32(picture.Width), int32(picture.Height)
	}
	return upload.File, s.config.Files.Put(ctx, c.OrganizationId, upload, buffered)
}

// attachments gives the files that a new message names, if its writer uploaded them for it.
func (s *Service) attachments(ctx context.Context, c *journalv1.Conversation, uploaderID string, fileIDs []string, limit int) (files []*holdfastv1.File, err error) {
	if len(fileIDs) > limit {
		return nil, refusal.New(refusal.ErrInvalid, "the message has %d files; the most is %d", len(fileIDs), limit)
	}
	for i, id := range fileIDs {
		if !ids.Valid(ids.File, id) {
			return nil, errUploadUnusable
		}
		upload, err := s.config.Files.Describe(ctx, c.OrganizationId, id)
		if err != nil && !errors.Is(err, streams.ErrNoFile) {
			return nil, err
		}
		holder, err := s.holderOf(ctx, id)
		switch {
		case err != nil:
			return nil, err
		case holder != "", upload.GetUploaderId() != uploaderID, upload.ConversationId != c.Id, time.Since(time.UnixMilli(upload.CreatedMs)) > janitor.UploadLifetime:
			return nil, errUploadUnusable
		case !slices.Contains(fileIDs[:i], id):
			files = append(files, upload.File)
		}
	}
	return files, nil
}

// holderOf gives the id of the message that holds a file, or nothing.
func (s *Service) holderOf(ctx context.Context, fileID string) (string, error) {
	if holder, err := s.model.MessageWithFile(fileID); holder != "" || err != nil {
		return holder, err
	}
	if err := s.model.Sync(ctx); err != nil {
		return "", err
	}
	return s.model.MessageWithFile(fileID)
}

// Download gives a file of a message that a member may now read.
func (s *Service) Download(ctx context.Context, by Member, fileID string) (*Download, error) {
	holder, err := s.holderOf(ctx, fileID)
	if holder == "" {
		return nil, cmp.Or(err, ErrNoFile)
	}
	message, err := s.kept(ctx, holder, by.keptFromMs())
	if message != nil {
		_, err = s.readable(ctx, by, message.ConversationID)
	}
	if err != nil && !errors.Is(err, refusal.ErrNotFound) {
		return nil, err
	} else if err != nil || message == nil {
		return nil, ErrNoFile
	}
	return s.fileOf(ctx, by.OrganizationID, message, fileID)
}

func (s *Service) fileOf(ctx context.Context, organizationID string, message *projections.Message, fileID string) (*Download, error) {
	for _, file := range message.Life.GetFiles() {
		if file.Id == fileID {
			return &Download{file, func() (io.Reader, error) { return s.config.Files.Open(ctx, organizationID, fileID) }}, nil
		}
	}
	return nil, ErrNoFile
}
