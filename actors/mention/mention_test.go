package mention_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/holdfast-chat/holdfast/actors/mention"
)

var names = map[string]string{
	"atlas": "Atlas", "prime": "Atlas Prime", "twin1": "Twin", "twin2": " TWIN ", "street": "Straße",
	"ming": "小明", "snake": "my_bot", "init": "__init__", "marks": "*C++* [`x`]", "rene": "René",
	"home": "Bot @Twin", "hands": "All Hands", "reserved": "Everyone", "blank": " ",
}

// Each text with whom it mentions: ids in order, then group words.
var cases = [][2]string{
	{"Atlas", ""},
	{"@ Atlas @", ""},
	{"@twin, (@ATLAS). @Twin", "twin1 twin2 atlas"},
	{"a@Atlas 1@Atlas я@Atlas e\u0301@Atlas @@Atlas .@Atlas x_@Atlas", ""},
	{"@Atlases @Atlas2 @Atlas_ @Atlasя @Atlas٣ @allow @小明2", ""},
	{"@Atlas  Prime", "prime"},
	{"@Atlas Primer", "atlas"},
	{"@Atlas\nPrime", "atlas"},
	{"@Bot @Twin", "home"},
	{"@all @Humans @EVERYONE @agents", "@agents @everyone @humans @all"},
	{"@all hands", "hands"},
	{"＠Ａｔｌａｓ @STRASSE @Rene\u0301", "atlas street rene"},
	{"好……@Atlas ❤️@René", "atlas rene"},
	{"请@Atlas看一下", "atlas"},
	{"请＠小明看一下", "ming"},
	{"ユーザー@Atlasさん", "atlas"},
	{"用户@atlas.example 用户@atlas-corp.example 用户@小明.公司", ""},
	{"`@Atlas` ``a ` @Atlas`` `a\n@Atlas`", ""},
	{"` @Atlas ``", "atlas"},
	{"\\`@Atlas`", "atlas"},
	{"`a\n\n@Atlas`", "atlas"},
	{"```\r\n@Atlas\r\n```\r\n@René", "rene"},
	{"~~~\n@Atlas", ""},
	{"    @Atlas", ""},
	{"- a\n\n      @Atlas\n- > @Atlas", ""},
	{"> @Atlas\n@Atlas\n\n@René", "rene"},
	{"https://x.example/@Atlas <ftp://x/?q=@Atlas> www.x.example?@Atlas x.example/@Atlas [a](/@Atlas)", ""},
	{"[@René](https://x.example/(a)/@Twin),@Atlas", "rene atlas"},
	{"看https://x.example，@Atlas看", "atlas"},
	{"@René/@Atlas", "rene atlas"},
	{"_@Atlas_ __hi @my_bot__ **@René** ~~@小明~~", "atlas snake rene ming"},
	{"# @Atlas\n- a\n    - @René\n1. @小明", "atlas rene ming"},
	{"|a|b|\n|-|-|\n|https://x.example|@Atlas|", "atlas"},
	{"<div>\n@Atlas\n</div>", "atlas"},
	{"@my\\_bot @__init__ @*C++* [`x`]", "snake init marks"},
	{strings.Repeat("- ", 16) + "@Atlas", "atlas"},
	{strings.Repeat("- ", 17) + "@Atlas\n\n@René", "rene"},
	{strings.Repeat(">", 100) + "@Atlas\n\n@René", "rene"},
}

func TestFind(t *testing.T) {
	index := mention.NewIndex(names)
	for _, c := range cases {
		m := index.Find(c[0])
		got := m.IDs
		for i, set := range []bool{m.Agents, m.Everyone, m.Humans, m.All} {
			if set {
				got = append(got, []string{"@agents", "@everyone", "@humans", "@all"}[i])
			}
		}
		if got := strings.Join(got, " "); got != c[1] {
			t.Errorf("%q mentions %q, want %q", c[0], got, c[1])
		}
	}
}

func TestAnyNameCountsInProseOnly(t *testing.T) {
	wrappers := map[string]bool{
		"@%s": true, "**@%s**": true, "- @%s!": true, "# hi ＠%s, hi": true, "请@%s看": true,
		"`@%s`": false, "> @%s": false, "    @%s": false, "```\n@%s\n```": false, "me@%s": false,
	}
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringMatching(`[b-dÉßЖ明][a-z0-9_*\[\] .é小-]{0,12}[a-zЖ明]`).Draw(t, "name")
		index := mention.NewIndex(map[string]string{"id": name})
		for wrapper, want := range wrappers {
			text := fmt.Sprintf(wrapper, strings.ToUpper(name))
			if got := len(index.Find(text).IDs) == 1; got != want {
				t.Fatalf("%q mentions %q: %t, want %t", text, name, got, want)
			}
		}
	})
}

func checkAnyText(t rapid.TB, index *mention.Index, text string) {
	ids := index.Find(text).IDs
	for i, id := range ids {
		if names[id] == "" || id == "reserved" || id == "blank" || slices.Contains(ids[:i], id) {
			t.Fatalf("%q mentions %q", text, ids)
		}
	}
	quoted := "> " + strings.NewReplacer("\n", "\n> ", "\r", "\n> ").Replace(text) + "\n\n@Atlas"
	if diff := cmp.Diff(mention.Mentions{IDs: []string{"atlas"}}, index.Find(quoted)); diff != "" {
		t.Fatalf("%q: %s", quoted, diff)
	}
}

func TestAnyMarkdown(t *testing.T) {
	index := mention.NewIndex(names)
	pieces := strings.Split("@Twin,＠all,@,`,``,\\,_,*,- ,>,\n,\r,\t, ,](,),http://,看,\u0301,\xff", ",")
	rapid.Check(t, func(t *rapid.T) {
		checkAnyText(t, index, strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), ""))
	})
}

func FuzzFind(f *testing.F) {
	index := mention.NewIndex(names)
	for _, c := range cases {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, text string) { checkAnyText(t, index, text) })
}

func BenchmarkFind(b *testing.B) {
	many := map[string]string{}
	for i := range 500 {
		many[fmt.Sprint(i)] = fmt.Sprint("Agent ", i)
	}
	index := mention.NewIndex(many)
	for _, shape := range [][2]string{
		{"prose", "Please ask @Agent 42 about `this` and *that* before noon.\n"},
		{"names", "@Agent "}, {"brackets", "["}, {"links", "[a]("}, {"stars", "*a "}, {"underscores", " _a"},
		{"backticks", "\\``"}, {"quotes", ">"}, {"lists", "- "}, {"items", "- a\n"}, {"lines", "a\n"},
		{"headings", "a\n=\n"}, {"accents", "@\u0301\u0301"}, {"blanks", "- - - a\n\n\n\n"},
	} {
		for _, size := range []int{2_000, 20_000, 40_000} {
			text := string([]rune(strings.Repeat(shape[1], size))[:size]) + " @Agent 7"
			b.Run(fmt.Sprint(shape[0], "/", size), func(b *testing.B) {
				for b.Loop() {
					index.Find(text)
				}
			})
		}
	}
}
