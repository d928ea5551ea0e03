package streams

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

const (
	keyStream     = "KEYS"
	keyPrefix     = "key."
	keyBytes      = 32
	keysCachedMax = 4096

	millisecondsPerDay = 24 * 60 * 60 * 1000
)

var errDayExpired = errors.New("the day has expired")

func dayOf(unixMilliseconds int64) int64 { return max(unixMilliseconds, 0) / millisecondsPerDay }

type keyName struct {
	organization string
	day          int64
}

func (k keyName) subject() string { return fmt.Sprintf("%s%s.%d", keyPrefix, k.organization, k.day) }

// keyring seals texts under one key per organization and day, so that erasing a key erases a day.
type keyring struct {
	js     jetstream.JetStream
	stream jetstream.Stream
	ledger *ledger

	filling sync.Mutex // Keeps a key that is being looked up from entering the cache after its expiry.
	cache   *lru.Cache[keyName, cipher.AEAD]
}

func newKeyring(js jetstream.JetStream, stream jetstream.Stream, ledger *ledger) *keyring {
	cache, _ := lru.New[keyName, cipher.AEAD](keysCachedMax) // Fails only for a size below one.
	return &keyring{js: js, stream: stream, ledger: ledger, cache: cache}
}

// seal keeps nothing of a text whose day has expired.
func (k *keyring) seal(ctx context.Context, organization string, text *journalv1.Text) (*journalv1.SealedText, error) {
	name := keyName{organization, dayOf(text.CreatedMs)}
	key, err := k.key(ctx, name)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		key, err = k.create(ctx, name)
	}
	if errors.Is(err, errDayExpired) {
		return &journalv1.SealedText{KeyDay: name.day}, nil
	} else if err != nil {
		return nil, fmt.Errorf("get the day's key: %w", err)
	}
	plain, err := proto.Marshal(text)
	if err != nil {
		return nil, err
	}
	return &journalv1.SealedText{
		MessageId: text.MessageId,
		KeyDay:    name.day,
		Sealed:    key.Seal(nil, nil, plain, []byte(text.MessageId)), //nolint:gosec // This cipher draws its own nonce.
	}, nil
}

func decodeSealed(organization string, data []byte) (*journalv1.SealedText, error) {
	sealed := &journalv1.SealedText{}
	if proto.Unmarshal(data, sealed) != nil {
		return nil, damaged("a text of %s is unreadable", organization)
	}
	return sealed, nil
}

func (k *keyring) open(ctx context.Context, organization string, data []byte) (*journalv1.Text, error) {
	sealed, err := decodeSealed(organization, data)
	if err != nil {
		return nil, err
	}
	name := keyName{organization, sealed.KeyDay}
	key, err := k.key(ctx, name)
	switch {
	case errors.Is(err, errDayExpired):
		return &journalv1.Text{Absence: journalv1.Absence_ABSENCE_EXPIRED}, nil
	case errors.Is(err, jetstream.ErrMsgNotFound):
		return nil, damaged("%s is missing", name.subject())
	case err != nil:
		return nil, err
	}
	text := &journalv1.Text{}
	if plain, err := key.Open(nil, nil, sealed.Sealed, []byte(sealed.MessageId)); err != nil || proto.Unmarshal(plain, text) != nil {
		return nil, damaged("the text of %s does not match its seal", sealed.MessageId)
	}
	return text, nil
}

func (k *keyring) create(ctx context.Context, name keyName) (cipher.AEAD, error) {
	secret := make([]byte, keyBytes)
	_, _ = rand.Read(secret) // Never fails.
	_, err := k.js.Publish(ctx, name.subject(), secret, jetstream.WithExpectLastSequencePerSubject(0))
	if err != nil && !isConflict(err) {
		return nil, err
	}
	return k.key(ctx, name) // Ours, or that of a writer who was first.
}

func (k *keyring) key(ctx context.Context, name keyName) (cipher.AEAD, error) {
	if key, ok := k.cache.Get(name); ok {
		return key, nil
	}
	k.filling.Lock()
	defer k.filling.Unlock()
	if horizon, err := k.ledger.horizon(ctx, name.organization); err != nil {
		return nil, err
	} else if name.day < horizon.ExpiredBeforeDay {
		return nil, errDayExpired
	}
	stored, err := k.stream.GetLastMsgForSubject(ctx, name.subject())
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(stored.Data)
	if err != nil {
		return nil, damaged("%s is not a key", name.subject())
	}
	key, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return nil, err
	}
	k.cache.Add(name, key)
	return key, nil
}

// forget drops an organization's keys before a day from the cache.
func (k *keyring) forget(organization string, day int64) {
	k.filling.Lock()
	defer k.filling.Unlock()
	for _, name := range k.cache.Keys() {
		if name.organization == organization && name.day < day {
			k.cache.Remove(name)
		}
	}
}

// before names an organization's stored keys before a day.
func (k *keyring) before(ctx context.Context, organization string, day int64) (names []keyName, err error) {
	prefix := keyPrefix + organization + "."
	info, err := k.stream.Info(ctx, jetstream.WithSubjectFilter(prefix+"*"))
	if err != nil {
		return nil, fmt.Errorf("list the keys of %s: %w", organization, err)
	}
	for subject := range info.State.Subjects {
		keyDay, err := strconv.ParseInt(strings.TrimPrefix(subject, prefix), 10, 64)
		if err != nil {
			return nil, damaged("%s names no day", subject)
		}
		if keyDay < day {
			names = append(names, keyName{organization, keyDay})
		}
	}
	return names, nil
}
