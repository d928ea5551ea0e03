package connector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

// A file system takes names of 255 bytes. These leave room for a number.
const (
	stemBytesMax      = 200
	extensionBytesMax = 32
)

// FilesDir names the folder that has the message's files and nothing else. It exists if there are any.
func (t *Turn) FilesDir() string { return filepath.Join(t.Dir, "files") }

// fetch gets the files that the handler wants. A failure is only noted in its file.
func (a *attempt) fetch(ctx context.Context, turn *Turn, handler Handler) {
	chooser, chooses := handler.(FileChooser)
	batch := transfers{connector: a.connector}
	for _, listed := range a.message.frame.Files {
		file := File{File: listed}
		if !chooses || chooser.WantsFile(listed) {
			file.Path, file.Err = batch.download(ctx, turn, listed)
		}
		if file.Err != nil && ctx.Err() == nil {
			a.delivery.log().Warn().Err(file.Err).Str("file", file.ID).Msg("a file could not be fetched")
		}
		turn.Files = append(turn.Files, file)
	}
}

func (t *transfers) download(ctx context.Context, turn *Turn, file wire.File) (string, error) {
	saved, err := createDistinct(turn.FilesDir(), file.Name)
	if err != nil {
		return "", withoutPath(err)
	}
	path := "/" + url.PathEscape(file.ID) + "?event_id=" + url.QueryEscape(turn.ID)
	err = t.persist(ctx, func() error {
		return t.exchange(ctx, http.MethodGet, path, "", nil, func(content io.Reader) error {
			size, err := io.Copy(io.NewOffsetWriter(saved, 0), io.LimitReader(content, file.Size))
			if err == nil && size < file.Size {
				return io.ErrUnexpectedEOF
			}
			return err
		})
	})
	if err = cmp.Or(err, saved.Close()); err != nil {
		_ = os.Remove(saved.Name()) // Half a file must not pass for the whole.
		return "", withoutPath(err)
	}
	return saved.Name(), nil
}

// withoutPath keeps a file's name, which is part of its message, out of the log.
func withoutPath(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}

// createDistinct lets the file system say which names are the same, since some ignore case.
func createDistinct(dir, name string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	stem, extension := safeName(name)
	for number, suffix := 2, ""; ; number, suffix = number+1, fmt.Sprint("-", number) {
		file, err := os.OpenFile(filepath.Join(dir, stem+suffix+extension), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
	}
}

// safeName gives a name that every system takes, that a shell's * finds, and that no command reads as a flag.
func safeName(name string) (stem, extension string) {
	name = strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`<>:"|?*`, r) {
			return '_'
		}
		return r
	}, input.FileName(name))
	name = strings.TrimRight(name, ". ")
	if !filepath.IsLocal(name) || name[0] == '.' || name[0] == '-' {
		name = "_" + name
	}
	if extension = filepath.Ext(name); len(extension) > extensionBytesMax {
		extension = ""
	}
	return strings.ToValidUTF8(name[:min(len(name)-len(extension), stemBytesMax)], ""), extension
}
