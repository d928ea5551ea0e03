package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"testing"
	"unicode/utf8"
)

func TestDecode(t *testing.T) {
	for input, want := range map[string]struct {
		frame string
		err   error
	}{
		`{"type":"ack","event_id":"e","extra":[1]}`: {`{"type":"ack","event_id":"e"}`, nil},
		`{"TYPE":"ack"}`: {`{"type":""}`, nil},
		`{"type":"message.inbound","body":"","thread_id":null}`:      {`{"type":"message.inbound","body":""}`, nil},
		`{"type":"agents.announce","agents":[]}`:                     {`{"type":"agents.announce","agents":[]}`, nil},
		`{"type":"x","body":"\ud800"}`:                               {`{"type":"x","body":"�"}`, nil},
		`{"type":"message.outbound","outbound_id":"q","progress":1}`: {`{"type":"message.outbound","outbound_id":"q"}`, ErrBadField},
		`{"type":"status","state":"working","progress":0.5}`:         {`{"type":"status","state":"working"}`, nil},
		`{"type":7}`: {`{"type":""}`, ErrBadField},
		`null`:       {"", ErrNotAFrame},
		`[]`:         {"", ErrNotAFrame},
		`"ack"`:      {"", ErrNotAFrame},
		`{} {}`:      {"", ErrNotAFrame},
		``:           {"", ErrNotAFrame},
	} {
		frame, err := Decode([]byte(input))
		var got string
		if frame != nil {
			got = string(Encode(frame))
		}
		if got != want.frame || !errors.Is(err, want.err) {
			t.Errorf("%s gives %s, error %v", input, got, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{
		`{"type":"protocol.negotiate","protocol":"p","host":"h","capabilities":["a"],"optional_capabilities":[]}`,
		`{"type":"agents.announce","agents":[{"id":"main","name":"Ada"},null]}`,
		`{"type":"message.outbound","outbound_id":"q:2","body":"\u0000\ud800","part":2,"parts":2,"progress":true,"attachments":["f"]}`,
		`{"type":"message.inbound","sender":{"id":"u","name":null},"body":"","body":"twice"}`,
		`{"type":1,"part":1e99}`, `[[[`, "{\"event_id\":\"\xff\"}",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		frame, err := Decode(data)
		isObject := json.Valid(data) && bytes.TrimSpace(data)[0] == '{'
		if (frame != nil) != isObject || errors.Is(err, ErrNotAFrame) == isObject {
			t.Fatalf("gave %v, error %v", frame, err)
		}
		if frame == nil {
			return
		}
		// These go into the journal, which takes only valid text.
		if !utf8.ValidString(frame.Text() + frame.EventID + frame.OutboundID + frame.PluginVersion) {
			t.Fatalf("gave invalid text: %+v", frame)
		}
		encoded := Encode(frame)
		if again, err := Decode(encoded); err != nil || !bytes.Equal(Encode(again), encoded) {
			t.Fatalf("%s does not survive a round trip: %v", encoded, err)
		}
	})
}
