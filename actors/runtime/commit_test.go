package runtime

import "testing"

func TestOnlyAPatientRecordYieldsAndNotForEver(t *testing.T) {
	for name, tc := range map[string]struct {
		given []bool
		want  int
	}{
		"notes alone":           {[]bool{true, true}, yieldsMax},
		"a note, then an offer": {[]bool{true, false}, 0},
		"an offer, then a note": {[]bool{false, true}, 0},
	} {
		c, rounds := &commit{yields: yieldsMax}, 0
		for _, patient := range tc.given {
			c.add(&change{patient: patient}, nil, 0, nil)
		}
		for range 2 * yieldsMax {
			if c.Yields() {
				rounds++
			}
		}
		if rounds != tc.want {
			t.Errorf("%s: sat out %d rounds", name, rounds)
		}
	}
}
