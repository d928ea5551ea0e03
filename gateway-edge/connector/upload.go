package connector

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

// filesRoom is kept free in each part of a message with files, for their ids and the note about lost
// ones. The parts are therefore the same whatever becomes of the files.
var filesRoom = size{characters: 64, bytes: 1000}

var (
	errTooManyFiles = fmt.Errorf("an agent's message can have %d files", wire.AttachmentsMax)
	errFileTooLarge = fmt.Errorf("an agent's file can have %d MiB", wire.AttachmentBytesMax>>20)
)

// Attachment is a file that an agent sends.
type Attachment struct {
	Name    string `json:"name"`
	Content []byte `json:"content"`
}

// ReadAttachment refuses a file that is too large, without reading all of it.
func ReadAttachment(name string, content io.Reader) (Attachment, error) {
	data, err := io.ReadAll(io.LimitReader(content, wire.AttachmentBytesMax+1))
	if len(data) > wire.AttachmentBytesMax {
		return Attachment{}, errFileTooLarge
	}
	return Attachment{Name: name, Content: data}, err
}

// upload gives the ids of the files that the server took. Each is keyed by the send's id and its own
// position, so a replay gets the same ids and stores nothing.
func (c *connector) upload(ctx context.Context, log *zerolog.Logger, out *send) (fileIDs []string, err error) {
	files := out.files
	if out.position != 0 {
		if files, err = c.store.attachments(out); err != nil {
			return nil, err
		}
	}
	batch := transfers{connector: c}
	for index, file := range files {
		id, err := batch.upload(ctx, out.head(), index, file)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			log.Warn().Err(err).Int("index", index).Msg("a file could not be uploaded")
		default:
			fileIDs = append(fileIDs, id)
		}
	}
	return fileIDs, nil
}

func (t *transfers) upload(ctx context.Context, head *wire.Frame, index int, file Attachment) (string, error) {
	query := url.Values{"channel_id": {head.ChannelID}, "outbound_id": {sendID(head)}, "index": {strconv.Itoa(index)}}
	if head.EventID != "" {
		query.Set("event_id", head.EventID)
	}
	var body bytes.Buffer // Writing to it cannot fail.
	form := multipart.NewWriter(&body)
	part, _ := form.CreateFormFile("file", input.FileName(file.Name))
	_, _ = part.Write(file.Content)
	_ = form.Close()
	var uploaded wire.Uploaded
	err := t.persist(ctx, func() error {
		return t.exchange(ctx, http.MethodPost, "?"+query.Encode(), form.FormDataContentType(), body.Bytes(), func(answer io.Reader) error {
			if err := json.UnmarshalRead(io.LimitReader(answer, answerBytesMax), &uploaded); err != nil || uploaded.FileID == "" {
				return cmp.Or(err, errors.New("the answer names no file"))
			}
			return nil
		})
	})
	return uploaded.FileID, err
}

// withFiles gives the last part as it is written: with the files that the server has, and a note that counts the rest.
func (s *send) withFiles(last wire.Frame, fileIDs []string) *wire.Frame {
	if len(fileIDs) > 0 {
		last.Attachments, _ = json.Marshal(fileIDs) // They came from JSON.
	}
	lost, noun := s.fileCount-len(fileIDs), "files"
	if lost == 0 {
		return &last
	}
	if lost == 1 {
		noun = "file"
	}
	last.Body = new(strings.TrimLeft(fmt.Sprintf("%s\n\n(%d %s could not be delivered.)", last.Text(), lost, noun), "\n"))
	return &last
}
