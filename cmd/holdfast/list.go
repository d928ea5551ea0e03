package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// listFlags are those of a command that lists things.
type listFlags struct {
	JSON bool `help:"Print JSON."`
	sessionFlags
}

// A listing is what a list command found, for programs and for people.
type listing struct {
	answer  proto.Message
	heading []string
	rows    [][]string
	// ifEmpty is said in place of a table without rows.
	ifEmpty string
}

func (l *listing) add(cells ...string) { l.rows = append(l.rows, cells) }

// list prints what read finds in a session.
func (f listFlags) list(ctx context.Context, console *console, read func(*session) (listing, error)) error {
	return f.within(ctx, func(s *session) error {
		found, err := read(s)
		switch {
		case err != nil:
			return err
		case f.JSON:
			return console.printJSON(found.answer)
		case len(found.rows) == 0:
			console.note("%s", found.ifEmpty)
			return nil
		}
		return console.printTable(append([][]string{found.heading}, found.rows...))
	})
}

// localTime gives nothing for a time that is not set.
func localTime(at *timestamppb.Timestamp) string {
	if at == nil {
		return ""
	}
	return at.AsTime().Local().Format(time.DateTime)
}

// marks gives the words whose condition holds.
func marks(conditions ...mark) string {
	var words []string
	for _, m := range conditions {
		if m.holds {
			words = append(words, m.word)
		}
	}
	return strings.Join(words, ", ")
}

type mark struct {
	holds bool
	word  string
}

// counted gives "1 day" or "2 days".
func counted[N int | int32](n N, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}
