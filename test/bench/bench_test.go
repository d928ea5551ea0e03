package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestTinyLoad(t *testing.T) {
	s := settings{Duration: 100 * time.Millisecond, Runs: 3, Conversations: 7, Gateways: 3, Alone: true, Profile: filepath.Join(t.TempDir(), "cpu.prof")}
	var out strings.Builder
	if err := bench(t.Context(), s, &out); err != nil {
		t.Fatal(err)
	}
	if !regexp.MustCompile(`(?s)warm-up: .*run 3: .*\nholdfast: \d+ turns/s\n$`).MatchString(out.String()) {
		t.Errorf("the report is incomplete:\n%s", &out)
	}
	if profile, err := os.ReadFile(s.Profile); len(profile) == 0 {
		t.Errorf("no profile was saved: %v", err)
	}
}

func TestChipsThatVoidARun(t *testing.T) {
	for chip, void := range map[string]bool{
		"SENT": false, "RECEIVED": false, "WORKING": false, "RESPONDED": false,
		"RETRYING": true, "OFFLINE": true, "FAILED": true, "UNSPECIFIED": true,
	} {
		a := &app{responded: map[string]bool{}}
		err := a.receive([]byte(`{"messageId": "m1", "chip": "CHIP_` + chip + `"}`))
		if (err != nil) != void || a.responded["m1"] != (chip == "RESPONDED") {
			t.Errorf("%s gave the error %v and the answered messages %v", chip, err, a.responded)
		}
	}
}
