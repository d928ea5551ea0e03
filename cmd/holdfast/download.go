package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/holdfast-chat/holdfast/actors/input"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	// Together with a number, these stay below the 255 bytes that file systems allow.
	stemBytesMax      = 200
	extensionBytesMax = 32
)

type downloadCommand struct {
	messageFlags
	Into string `default:"." placeholder:"DIR" help:"The folder to save in, instead of the current one. It is created if need be."`
}

func (c *downloadCommand) Run(ctx context.Context, console *console) error {
	return c.withMessage(ctx, func(s *session, message *holdfastv1.Message) error {
		switch {
		case message.GetRemoved():
			return errors.New("this message has been removed, with any files that it had")
		case len(message.GetFiles()) == 0:
			return errors.New("this message has no files")
		}
		if err := os.MkdirAll(c.Into, 0o700); err != nil {
			return err
		}
		for _, file := range message.GetFiles() {
			path, err := persist(ctx, func(ctx context.Context, file *holdfastv1.File) (string, error) { return s.save(ctx, file, c.Into) }, file)
			if err != nil {
				return fmt.Errorf("cannot save %q: %w", file.GetName(), err)
			}
			if err := console.print("%s", path); err != nil {
				return err
			}
		}
		return nil
	})
}

// save gives a file its name only once it is whole.
func (s *session) save(ctx context.Context, file *holdfastv1.File, dir string) (path string, err error) {
	part, err := os.CreateTemp(dir, ".holdfast-*.part")
	if err != nil {
		return "", err
	}
	defer os.Remove(part.Name())
	if err := errors.Join(s.Download(ctx, s.OrganizationID, file.GetId(), part), part.Close()); err != nil {
		return "", err
	}
	if path, err = claimName(dir, file.GetName()); err != nil {
		return "", err
	}
	return path, os.Rename(part.Name(), path)
}

// claimName creates an empty file where there was nothing, not even a link.
func claimName(dir, name string) (string, error) {
	stem, extension := localName(name)
	for n, suffix := 2, ""; ; n, suffix = n+1, fmt.Sprintf("-%d", n) {
		path := filepath.Join(dir, stem+suffix+extension)
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			return path, file.Close()
		}
		if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
}

// localName makes another person's file name harmless on any system. It is no path, no device and no
// option, and not hidden, as the files are that a shell runs when it starts.
func localName(name string) (stem, extension string) {
	name = strings.TrimRight(strings.Map(func(r rune) rune {
		if strings.ContainsRune(`<>:"|?*`, r) {
			return '_'
		}
		return r
	}, input.FileName(name)), ". ")
	if !filepath.IsLocal(name) || strings.IndexAny(name, ".-~") == 0 {
		name = "_" + name
	}
	extension = filepath.Ext(name)
	if stem = strings.TrimSuffix(name, extension); strings.EqualFold(filepath.Ext(stem), ".tar") {
		extension = filepath.Ext(stem) + extension
	}
	if len(extension) > extensionBytesMax {
		extension = ""
	}
	stem = strings.TrimSuffix(name, extension)
	return strings.ToValidUTF8(stem[:min(len(stem), stemBytesMax)], ""), extension
}
