package task

import (
	"slices"
	"strings"

	"github.com/holdfast-chat/holdfast/actors/ids"
)

const (
	finishedMax = 50
	// doneLineBytesMax is far above the word, the id and any decoration around them.
	doneLineBytesMax = 128
	// decoration is what Markdown and punctuation put around the two words.
	decoration = "*_`.!:"
)

// Finished lists the tasks for which a text has a line that says only DONE and the task's id. Every
// message passes here, so one without an id's underscore costs a single scan and no allocation.
func Finished(text string) (taskIDs []string) {
	if !mayNameTask(text) {
		return nil
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); len(line) > doneLineBytesMax {
			continue
		}
		words := strings.Fields(strings.ToLower(line))
		if len(words) != 2 || strings.Trim(words[0], decoration) != "done" {
			continue
		}
		if id := strings.Trim(words[1], decoration); ids.Valid(ids.Task, id) && !slices.Contains(taskIDs, id) && len(taskIDs) < finishedMax {
			taskIDs = append(taskIDs, id)
		}
	}
	return taskIDs
}

func mayNameTask(text string) bool {
	for end := 0; ; {
		i := strings.IndexByte(text[end:], '_')
		if i < 0 {
			return false
		}
		if end += i + 1; end >= len(ids.Task) && strings.EqualFold(text[end-len(ids.Task):end], ids.Task) {
			return true
		}
	}
}
