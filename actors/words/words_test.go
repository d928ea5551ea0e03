package words_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/holdfast-chat/holdfast/actors/words"
)

// finds does what the index and the check after it do together.
func finds(query, text string) bool {
	q, keys := words.Parse(query), strings.Fields(string(words.AppendKeys(nil, text)))
	for _, key := range q.Keys {
		if !slices.ContainsFunc(keys, func(k string) bool { return k == key.Text || key.Prefix && strings.HasPrefix(k, key.Text) }) {
			return false
		}
	}
	return len(q.Keys) > 0 && q.Matches(text)
}

func TestWhatAQueryFinds(t *testing.T) {
	for _, tc := range []struct {
		query, text string
		want        bool
	}{
		{"deploy", "We DEPLOY on Friday.", true},
		{"deploy", "the deployment", false},
		{"deploy*", "the deployment", true},
		{"friday deploy", "We deploy on Friday.", true},
		{"friday monday", "We deploy on Friday.", false},
		{`"deploy on friday"`, "We deploy\non Friday.", true},
		{`“on deploy”`, "We deploy on Friday.", false},
		{`"deploy on fri*"`, "We deploy on Friday.", true},
		{`"never closed`, "it is never closed", true},
		{"cafe strasse", "Café in der Straße", true},
		{"lodz soren da nang", "Łódź, Søren, Đà Nẵng", true},
		{"kırmızı", "KIRMIZI", true},
		{"كتب שלום", "كَتَبَ שָׁלוֹם", true},
		{"Donaudampf", "Donau\u00addampf", true},
		{"de* fri* 周", "deploy on Friday 周五", true},
		{"dex* fri*", "deploy on Friday", false},
		{"ｄｅｐｌｏｙ", "deploy", true},
		{"привет", "ПРИВЕТ, мир", true},
		{"ada@example.org", "write to Ada@example.org.", true},
		{"ada@example.org", "org example ada", false},
		{"snake_case", "a snake_case name", true},
		{"OR NOT NEAR(", "or not near", true},
		{"部署", "我们周五部署新版本", true},
		{"部署新版", "我们周五部署新版本", true},
		{"署部", "我们周五部署新版本", false},
		{"本", "我们周五部署新版本", true},
		{"周", "我们周五部署新版本", true},
		{"周五部", "周五见，五部分", false},
		{"デプロイ", "金曜日にデプロイします", true},
		{"ﾃﾞﾌﾟﾛｲ", "金曜日にデプロイします", true},
		{"テフロイ", "金曜日にデプロイします", false},
		{"atlas", "请Atlas看一下", true},
		{"请atlas看", "请Atlas看一下", true},
		{"배포", "금요일에 배포를 합니다", true},
		{"ภาษา", "ฉันพูดภาษาไทย", true},
		{"किताब", "यह किताब है", true},
		{"🚀", "shipped🚀🎉", true},
		{"❤️", "I ❤ it", true},
		{strings.Repeat("ab", 50), "x " + strings.Repeat("ab", 50), true},
		{"?!", "what?!", false},
	} {
		if got := finds(tc.query, tc.text); got != tc.want {
			t.Errorf("%s in %q: %t", tc.query, tc.text, got)
		}
	}
}

func TestAnyRunOfUnspacedTextIsFoundExactlyWhereItOccurs(t *testing.T) {
	characters := rapid.RuneFrom([]rune("部署新のデ"))
	rapid.Check(t, func(t *rapid.T) {
		text, query := rapid.StringOfN(characters, 1, 12, -1).Draw(t, "text"), rapid.StringOfN(characters, 1, 4, -1).Draw(t, "query")
		if got := finds(query, text); got != strings.Contains(text, query) {
			t.Fatalf("found: %t", got)
		}
	})
}

func FuzzKeysAreSafeInTheIndexAndATextFindsItself(f *testing.F) {
	f.Add(`请Atlas看 "a b"* \uE000 x`)
	f.Fuzz(func(t *testing.T, text string) {
		keys := string(words.AppendKeys(nil, text))
		if strings.ContainsAny(keys, "\"*\x00\uE000") {
			t.Fatalf("the keys are %q", keys)
		}
		if keys != "" && !finds(text, text) {
			t.Fatalf("%q does not find itself", text)
		}
	})
}
