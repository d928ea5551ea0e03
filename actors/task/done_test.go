package task

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/holdfast-chat/holdfast/actors/ids"
)

func TestWhichLinesFinishATask(t *testing.T) {
	id := ids.Derive(ids.Task, "one")
	for text, finishes := range map[string]bool{
		"DONE ID":                        true,
		"All set.\r\n  done\tID  \r\nOK": true,
		"**DONE ID**":                    true,
		"`DONE ID`.":                     true,
		"Done: `ID`":                     true,
		"DONE " + strings.ToUpper(id):    true,
		"DONE ID\nDONE ID":               true,
		"DONE ID soon":                   false,
		"not DONE ID":                    false,
		"> DONE ID":                      false,
		"DONE ID?":                       false,
		"DONE\nID":                       false,
		"DONE task_1":                    false,
		"_":                              false,
	} {
		if got := Finished(strings.ReplaceAll(text, "ID", id)); slices.Equal(got, []string{id}) != finishes || !finishes && got != nil {
			t.Errorf("%q finishes %v", text, got)
		}
	}
}

func BenchmarkAnOrdinaryMessage(b *testing.B) {
	for _, size := range []int{200, 40_000} {
		text := strings.Repeat("The report on snake_case names is done, and it is in the folder. ", size/64)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Finished(text)
			}
		})
	}
}
