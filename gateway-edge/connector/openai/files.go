package openai

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/holdfast-chat/holdfast/gateway-edge/connector"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

// How much of one message's files goes into a request.
const (
	pictureBytesMax = 20 << 20
	textBytesMax    = 128 << 10
)

func isPicture(file wire.File) bool {
	return slices.Contains([]string{"image/png", "image/jpeg", "image/webp", "image/gif"}, file.ContentType)
}

// WantsFile takes any small file, since only its bytes say whether it is text.
func (*model) WantsFile(file wire.File) bool {
	return file.Size <= textBytesMax || isPicture(file) && file.Size <= pictureBytesMax
}

// question is a message as the model gets it.
type question struct {
	text     string
	pictures []string // Data URLs.
}

// shown says which files a request holds. The others are only named.
type shown int

const (
	namesOnly shown = iota
	textFiles
	allFiles
)

func questionOf(turn *connector.Turn, show shown) (q question) {
	paragraphs := []string{turn.Text}
	pictureRoom, textRoom := int64(pictureBytesMax), int64(textBytesMax)
	for _, file := range turn.Files {
		picture := isPicture(file.File)
		var content []byte
		err := file.Err
		fits := picture && show == allFiles && file.Size <= pictureRoom || !picture && show >= textFiles && file.Size <= textRoom
		if fits = fits && file.Path != ""; fits {
			content, err = os.ReadFile(file.Path)
		}
		switch {
		case err != nil:
			paragraphs = append(paragraphs, fmt.Sprintf("[Attached file %q could not be downloaded.]", file.Name))
		case fits && picture:
			pictureRoom -= file.Size
			q.pictures = append(q.pictures, "data:"+file.ContentType+";base64,"+base64.StdEncoding.EncodeToString(content))
			paragraphs = append(paragraphs, fmt.Sprintf("[Attached picture %q.]", file.Name))
		case fits && utf8.Valid(content) && bytes.IndexByte(content, 0) < 0:
			textRoom -= file.Size
			paragraphs = append(paragraphs, fmt.Sprintf("[Attached file %q:]\n%s\n[End of %[1]q.]", file.Name, bytes.TrimPrefix(content, []byte("\uFEFF"))))
		default:
			paragraphs = append(paragraphs, fmt.Sprintf("[Attached file %q (%s, %d bytes). You cannot see its content.]", file.Name, file.ContentType, file.Size))
		}
	}
	if turn.Text == "" {
		paragraphs = paragraphs[1:]
	}
	q.text = strings.Join(paragraphs, "\n\n")
	if inChannel(turn) && turn.Sender.Name != "" {
		q.text = turn.Sender.Name + ": " + q.text // Several people speak in a channel.
	}
	return q
}

// content is plain text unless there are pictures, since not every endpoint takes parts.
func (q question) content() any {
	if len(q.pictures) == 0 {
		return q.text
	}
	parts := []map[string]any{{"type": "text", "text": q.text}}
	for _, picture := range q.pictures {
		parts = append(parts, map[string]any{"type": "image_url", "image_url": map[string]string{"url": picture}})
	}
	return parts
}
