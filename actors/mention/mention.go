// Package mention finds whom a Markdown message mentions.
package mention

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/holdfast-chat/holdfast/actors/input"
)

// Mentions is whom a text mentions.
type Mentions struct {
	// IDs are distinct, in order of first mention. Those that share a name are sorted.
	IDs []string

	Agents, Everyone, Humans, All bool
}

var groups = map[string]func(*Mentions){
	"agents":   func(m *Mentions) { m.Agents = true },
	"everyone": func(m *Mentions) { m.Everyone = true },
	"humans":   func(m *Mentions) { m.Humans = true },
	"all":      func(m *Mentions) { m.All = true },
}

// Index holds the names that can be mentioned. It is immutable, and safe for concurrent use.
type Index struct {
	// A trie over the bytes of the folded names. Node 0 is the root.
	edges map[edge]int
	nodes []node
}

type edge struct {
	from int
	by   byte
}

type node struct {
	ids   []string
	group func(*Mentions)
}

// NewIndex indexes display names, given by id. A blank name or a group word mentions no id.
func NewIndex(names map[string]string) *Index {
	x := &Index{edges: map[edge]int{}, nodes: make([]node, 1)}
	for word, group := range groups {
		x.insert(word).group = group
	}
	for _, id := range slices.Sorted(maps.Keys(names)) {
		if name := input.Fold(names[id]); name != "" && groups[name] == nil {
			n := x.insert(name)
			n.ids = append(n.ids, id)
		}
	}
	return x
}

func (x *Index) insert(name string) *node {
	at := 0
	for i := range len(name) {
		e := edge{at, name[i]}
		if at = x.edges[e]; at == 0 {
			at = len(x.nodes)
			x.edges[e] = at
			x.nodes = append(x.nodes, node{})
		}
	}
	return &x.nodes[at]
}

var plainForms = strings.NewReplacer("＠", "@", "﹫", "@", "\r\n", "\n", "\r", "\n", string(emphasis), "\uFFFD")

// Possible reports quickly whether text could mention anyone.
func Possible(text string) bool {
	return strings.Contains(text, "@") || strings.Contains(text, "＠") || strings.Contains(text, "﹫")
}

// Find gives the mentions in text, outside code, block quotes and URLs.
func (x *Index) Find(text string) Mentions {
	var found Mentions
	if !Possible(text) {
		return found
	}
	seen := map[*node]bool{}
	add := func(n *node) {
		if seen[n] {
			return
		}
		seen[n] = true
		found.IDs = append(found.IDs, n.ids...)
		if n.group != nil {
			n.group(&found)
		}
	}
	for _, block := range proseBlocks([]byte(plainForms.Replace(text))) {
		for line := range strings.Lines(maskInline(block)) {
			x.scan(line, add)
		}
	}
	return found
}

// scan steps through the at signs of the line and of its folded form together. What stands before
// one is judged as typed, since folding turns an ellipsis into full stops.
func (x *Index) scan(line string, add func(*node)) {
	first := strings.IndexByte(line, '@')
	if first < 0 {
		return
	}
	folded := input.Fold(line[first:])
	typed, at, matchedTo := 0, 0, 0
	for range strings.Count(line, "@") {
		typed += strings.IndexByte(line[typed:], '@') + 1
		at += strings.IndexByte(folded[at:], '@') + 1
		before := lastRune(line[:typed-1])
		if at <= matchedTo || !startsMention(before) {
			continue
		}
		n, size := x.longest(folded[at:])
		if n == nil || input.Unspaced(before) && continuesDomain(folded[at+size:]) {
			continue
		}
		add(n)
		matchedTo = at + size
	}
}

// longest gives the longest whole name that begins folded, and its length.
func (x *Index) longest(folded string) (match *node, size int) {
	at := 0
	for i := range len(folded) {
		by := folded[i]
		if by == emphasis {
			by = '_'
		}
		if at = x.edges[edge{at, by}]; at == 0 {
			break
		}
		n := &x.nodes[at]
		if (n.ids != nil || n.group != nil) && endsName(lastRune(folded[:i+1]), firstRune(folded[i+1:])) {
			match, size = n, i+1
		}
	}
	return match, size
}

func firstRune(s string) rune {
	r, _ := utf8.DecodeRuneInString(s)
	return r
}

func lastRune(s string) rune {
	r, _ := utf8.DecodeLastRuneInString(s)
	return r
}
