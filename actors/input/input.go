// Package input checks what people type, and gives it in the form in which it is stored.
package input

import (
	"net/mail"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"golang.org/x/text/unicode/norm"

	"github.com/holdfast-chat/holdfast/actors/refusal"
)

// Limits, in Unicode code points.
const (
	NameMax     = 256
	EmailMax    = 254
	PasswordMin = 8
	PasswordMax = 1024
	TextMax     = 40_000
	ClientIDMax = 256
	TopicMax    = 1_000
	// EmojiMax is above the longest sequence that Unicode lists.
	EmojiMax = 16
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// OneLine gives a name with its white space tidied and its control characters gone, cut to [NameMax].
func OneLine(name string) string { return strings.TrimSpace(Cut(spaced(name), NameMax)) }

func spaced(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// Cut gives the first limit code points of text.
func Cut(text string, limit int) string {
	for i := range text {
		if limit--; limit < 0 {
			return text[:i]
		}
	}
	return text
}

// Name checks the name of a person or a thing. field says which, for the error.
func Name(field, name string) (string, error) {
	if err := Within(field, strings.TrimSpace(name), NameMax); err != nil {
		return "", err
	}
	if name = OneLine(norm.NFC.String(name)); name == "" {
		return "", refusal.New(refusal.ErrInvalid, "%s is empty", field)
	}
	return name, nil
}

// ChannelName checks a channel's name, which is kept without its #.
func ChannelName(name string) (string, error) {
	return Name("the channel's name", strings.TrimLeft(strings.TrimSpace(name), "#＃"))
}

// Email gives the one spelling under which an address is known.
func Email(address string) (string, error) {
	address = strings.ToLower(norm.NFKC.String(strings.TrimSpace(address)))
	if err := Within("the e-mail address", address, EmailMax); err != nil {
		return "", err
	}
	if parsed, err := mail.ParseAddress(address); err != nil || parsed.Address != address {
		return "", refusal.New(refusal.ErrInvalid, "the e-mail address is not of the form name@example.org")
	}
	return address, nil
}

// Password gives a password in the one form in which it is hashed, whichever way a keyboard composed it.
func Password(password string) (string, error) {
	if utf8.RuneCountInString(password) < PasswordMin {
		return "", refusal.New(refusal.ErrInvalid, "the password needs at least %d characters", PasswordMin)
	}
	return norm.NFKC.String(password), Within("the password", password, PasswordMax)
}

// SetupCode gives the one spelling of a setup code. It forgives case, separators, and the digits that a
// code never holds but that look like its letters.
func SetupCode(code string) string {
	return strings.Map(func(r rune) rune {
		if i := strings.IndexRune("018", r); i >= 0 {
			return rune("OIB"[i])
		}
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToUpper(r)
	}, norm.NFKC.String(code))
}

// Text checks a person's message. Only its line ends are changed. One with files may be blank.
func Text(text string, mayBeBlank bool) (string, error) {
	if strings.ContainsRune(text, '\r') {
		text = lineEnds.Replace(text)
	}
	if !mayBeBlank && strings.TrimSpace(text) == "" {
		return "", refusal.New(refusal.ErrInvalid, "the message is empty")
	}
	return text, Within("the message", text, TextMax)
}

// Topic checks a channel's topic, which may be empty.
func Topic(topic string) (string, error) {
	topic = spaced(norm.NFC.String(topic))
	return topic, Within("the topic", topic, TopicMax)
}

// FileName gives the last part of a path, without the marks that could make it read as another kind of file.
func FileName(path string) string {
	name := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, path[strings.LastIndexAny(path, `/\`)+1:])
	if name = OneLine(norm.NFC.String(name)); strings.Trim(name, ".") == "" {
		return "file"
	}
	return name
}

// Emoji checks a reaction. It is not sealed like a message, so it must not be able to hold one.
func Emoji(emoji string) (string, error) {
	emoji = strings.TrimSpace(emoji)
	count := utf8.RuneCountInString(emoji)
	if count > EmojiMax || len(emoji) == count || uniseg.GraphemeClusterCount(emoji) != 1 || strings.ContainsFunc(emoji, unicode.IsControl) {
		return "", refusal.New(refusal.ErrInvalid, "a reaction is one emoji, such as 👍")
	}
	return emoji, nil
}

// Within refuses a value of more than limit code points.
func Within(field, value string, limit int) error {
	if len(value) <= limit {
		return nil
	}
	if count := utf8.RuneCountInString(value); count > limit {
		return refusal.New(refusal.ErrInvalid, "%s has %d characters; the most is %d", field, count, limit)
	}
	return nil
}
