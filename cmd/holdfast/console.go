package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
	"golang.org/x/term"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/input"
)

// inputBytesMax is far above any message or password, and keeps a wrong pipe from filling memory.
const inputBytesMax = 1 << 20

// byteOrderMark starts many files that were saved on Windows.
const byteOrderMark = "\uFEFF"

// console is a command's standard streams. Results go to out; questions and progress go to err.
type console struct {
	in       *bufio.Reader
	keyboard *os.File // Standard input, if it is a terminal.
	out, err io.Writer
}

func newConsole(in io.Reader, out, err io.Writer) *console {
	return &console{
		in:       bufio.NewReader(io.LimitReader(in, inputBytesMax+1)),
		keyboard: asTerminal(in),
		out:      guardTerminal(out),
		err:      guardTerminal(err),
	}
}

func asTerminal(stream any) *os.File {
	if file, ok := stream.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return file
	}
	return nil
}

func guardTerminal(w io.Writer) io.Writer {
	if asTerminal(w) != nil {
		return screen{w}
	}
	return w
}

// screen writes to a terminal. It replaces control characters, so that text from an agent or a server
// can neither send the terminal commands nor overwrite what is already shown.
type screen struct{ terminal io.Writer }

func (s screen) Write(text []byte) (int, error) {
	shown := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(string(text), "\r\n", "\n"))
	if _, err := io.WriteString(s.terminal, shown); err != nil {
		return 0, err
	}
	return len(text), nil
}

// print writes one result and ends its line.
func (c *console) print(format string, args ...any) error {
	_, err := fmt.Fprintf(c.out, format+"\n", args...)
	return err
}

// printExactly adds nothing to text, except that on a terminal it ends the last line.
func (c *console) printExactly(text string) error {
	if _, onScreen := c.out.(screen); onScreen && text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	_, err := io.WriteString(c.out, text)
	return err
}

func (c *console) printJSON(message proto.Message) error {
	text, err := protojson.MarshalOptions{EmitDefaultValues: true}.Marshal(message)
	if err != nil {
		return err
	}
	var indented bytes.Buffer // The library's own spacing differs from build to build.
	if err := json.Indent(&indented, text, "", "  "); err != nil {
		return err
	}
	return c.print("%s", indented.Bytes())
}

// printTable aligns cells by their width on a terminal, where some scripts take two columns a letter.
func (c *console) printTable(rows [][]string) error {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], uniseg.StringWidth(cell))
		}
	}
	var text strings.Builder
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell)+2))
		}
		text.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return c.printExactly(text.String())
}

// note tells the person something that is no part of the result. Losing it is no reason to fail.
func (c *console) note(format string, args ...any) {
	_, _ = fmt.Fprintf(c.err, format+"\n", args...)
}

// require asks on the terminal for a flag's value, unless it was given.
func (c *console) require(ctx context.Context, value *string, flag, question string) (err error) {
	if *value != "" {
		return nil
	}
	if c.keyboard == nil {
		return fmt.Errorf("--%s is missing, and there is no terminal to ask on", flag)
	}
	*value, err = c.ask(ctx, question)
	return err
}

func (c *console) ask(ctx context.Context, question string) (string, error) {
	_, _ = fmt.Fprintf(c.err, "%s: ", question)
	answer, err := untilCancelled(ctx, c.readLine)
	if errors.Is(err, io.EOF) {
		err = errors.New("there was no answer, so nothing was done")
	}
	return answer, err
}

// confirm warns of what cannot be undone, and fails unless the person agrees. The command offers --yes.
func (c *console) confirm(ctx context.Context, warning string) error {
	c.note("%s", warning)
	if c.keyboard == nil {
		return errors.New("nothing was done, since there is no terminal to ask on; give --yes to go ahead")
	}
	answer, err := c.ask(ctx, "Type yes to go ahead")
	if err == nil && input.Fold(answer) != "yes" {
		return errors.New("nothing was done")
	}
	return err
}

// readPassword asks on the terminal without echo, or else takes the first line of standard input.
func (c *console) readPassword(ctx context.Context, question string) (string, error) {
	if c.keyboard == nil {
		password, err := untilCancelled(ctx, c.readLine)
		if errors.Is(err, io.EOF) {
			err = errors.New("no password: put it on standard input or in HOLDFAST_PASSWORD")
		}
		return password, err
	}
	keyboard := int(c.keyboard.Fd())
	echoing, err := term.GetState(keyboard)
	if err != nil {
		return "", err
	}
	defer func() {
		_ = term.Restore(keyboard, echoing) // An interrupted read would leave echo off.
		c.note("")
	}()
	_, _ = fmt.Fprintf(c.err, "%s: ", question)
	password, err := untilCancelled(ctx, func() ([]byte, error) { return term.ReadPassword(keyboard) })
	return string(password), err
}

func (c *console) readLine() (string, error) {
	line, err := c.in.ReadString('\n')
	if errors.Is(err, io.EOF) && line != "" {
		err = nil
	}
	return strings.TrimPrefix(strings.TrimRight(line, "\r\n"), byteOrderMark), err
}

// readAll reads standard input to its end.
func (c *console) readAll(ctx context.Context) (string, error) {
	text, err := untilCancelled(ctx, func() ([]byte, error) { return io.ReadAll(c.in) })
	if len(text) > inputBytesMax {
		return "", errors.New("standard input holds more than 1 MiB, which is too long for a message")
	}
	return strings.TrimPrefix(string(text), byteOrderMark), err
}

// untilCancelled lets Ctrl-C end a read of standard input, which cannot itself be interrupted.
func untilCancelled[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// enumWord gives "offline" for CONNECTOR_STATE_OFFLINE. It suits enums whose values are single words.
func enumWord(value fmt.Stringer) string {
	name := value.String()
	return strings.ToLower(name[strings.LastIndex(name, "_")+1:])
}

var plainWord = regexp.MustCompile(`^[\w@%+:,./-]+$`)

// shellWord quotes text, where needed, for a command that the person will paste into a shell.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
