package input

import "testing"

func TestFold(t *testing.T) {
	for name, want := range map[string]string{
		" Straße \t BOT\r\n": "strasse bot",
		"Ａｔｌａｓ\u3000２":       "atlas 2",
		"ZOE\u0308":          "zoë",
		"J\u030c":            "ǰ",
		"ΟΔΟΣ οδος":          "οδοσ οδοσ",
	} {
		if got := Fold(name); got != want {
			t.Errorf("%q gave %q, want %q", name, got, want)
		}
	}
}
