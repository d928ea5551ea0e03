package streams

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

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
	secondsPerDay = 24 * 60 * 60
)

type keyName struct {
	organization string
	day          int64
}

func (k keyName) subject() string { return fmt.Sprintf("%s%s.%d", keyPrefix, k.organization, k.day) }

// keyring seals texts under one key per organization and day, so that erasing a key erases a day.
type keyring struct {
	js     jetstream.JetStream
	stream jetstream.Stream
	cache  *lru.Cache[keyName, cipher.AEAD]
}

func newKeyring(js jetstream.JetStream, stream jetstream.Stream) *keyring {
	cache, _ := lru.New[keyName, cipher.AEAD](keysCachedMax) // Fails only for a size below one.
	return &keyring{js: js, stream: stream, cache: cache}
}

func (k *keyring) seal(ctx context.Context, organization string, text *journalv1.Text) ([]byte, error) {
	name := keyName{organization, time.Now().Unix() / secondsPerDay}
	key, err := k.key(ctx, name)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		key, err = k.create(ctx, name)
	}
	if err != nil {
		return nil, fmt.Errorf("get the day's key: %w", err)
	}
	return proto.Marshal(&journalv1.SealedText{
		MessageId: text.MessageId,
		KeyDay:    name.day,
		Sealed:    key.Seal(nil, nil, []byte(text.Text), []byte(text.MessageId)), //nolint:gosec // This cipher draws its own nonce.
	})
}

func (k *keyring) open(ctx context.Context, organization string, data []byte) (*journalv1.Text, error) {
	var sealed journalv1.SealedText
	if err := proto.Unmarshal(data, &sealed); err != nil {
		return nil, damaged("a text of %s is unreadable", organization)
	}
	name := keyName{organization, sealed.KeyDay}
	key, err := k.key(ctx, name)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, damaged("%s is missing", name.subject())
	} else if err != nil {
		return nil, err
	}
	text, err := key.Open(nil, nil, sealed.Sealed, []byte(sealed.MessageId))
	if err != nil {
		return nil, damaged("the text of %s does not match its seal", sealed.MessageId)
	}
	return &journalv1.Text{MessageId: sealed.MessageId, Text: string(text)}, nil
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
