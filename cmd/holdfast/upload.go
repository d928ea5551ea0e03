package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"github.com/holdfast-chat/holdfast/gateway-edge/client"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// messageFilesMax is the server's limit, which it could only apply after all the uploads.
const messageFilesMax = 10

// checkAttachments finds a wrong path before anything is uploaded.
func checkAttachments(paths []string) error {
	if len(paths) > messageFilesMax {
		return fmt.Errorf("a message can have %d files, not %d", messageFilesMax, len(paths))
	}
	for _, path := range paths {
		if about, err := os.Stat(path); err != nil {
			return notAttached(path, err)
		} else if about.IsDir() {
			return notAttached(path, errors.New("it is a folder; pack it into one file first"))
		}
	}
	return nil
}

func notAttached(path string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("nothing was sent, because %s cannot be attached: %w", shellWord(path), err)
}

func (s *session) uploadAll(ctx context.Context, conversationID string, paths []string) (files []*holdfastv1.File, err error) {
	for _, path := range paths {
		file, err := s.upload(ctx, conversationID, path)
		if err != nil {
			return nil, notAttached(path, err)
		}
		files = append(files, file)
	}
	return files, nil
}

func (s *session) upload(ctx context.Context, conversationID, path string) (*holdfastv1.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	about, err := file.Stat()
	if err != nil {
		return nil, err
	}
	upload := client.Upload{OrganizationID: s.OrganizationID, ConversationID: conversationID, Name: filepath.Base(path), Content: file}
	if !about.Mode().IsRegular() { // A pipe cannot be read twice.
		return untilCancelled(ctx, func() (*holdfastv1.File, error) { return s.Upload(ctx, upload) })
	}
	return persist(ctx, func(ctx context.Context, upload client.Upload) (*holdfastv1.File, error) {
		// A log that is still growing goes as it was. A size of zero says nothing: files in /proc have it.
		upload.Size, upload.Content = about.Size(), io.NewSectionReader(file, 0, cmp.Or(about.Size(), math.MaxInt64))
		return s.Upload(ctx, upload)
	}, upload)
}
