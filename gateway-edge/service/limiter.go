package service

import (
	"context"
	"errors"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/holdfast-chat/holdfast/actors/refusal"
)

const (
	// Wrong passwords, invitations, reset links, setup codes and setup tokens, for each address.
	guessBurst    = 30
	guessInterval = 6 * time.Second
	// An agent's messages beyond the one that ends its turn, for each connector and conversation.
	floodBurst    = 200
	floodInterval = 100 * time.Millisecond
	// Uploads, for each person or connector.
	uploadBurst    = 200
	uploadInterval = time.Second
	// The tasks, events and projects that one agent creates: 30 an hour.
	creationBurst    = 30
	creationInterval = 2 * time.Minute

	limitersMax = 1 << 16
)

var errGuessing = refusal.New(refusal.ErrLimit, "too many failed attempts from this address; try again in a minute")

// limiter is a token bucket for each key that was used lately.
type limiter struct {
	interval time.Duration
	burst    int
	buckets  *lru.Cache[string, *rate.Limiter]
}

func newLimiter(interval time.Duration, burst int) *limiter {
	buckets, _ := lru.New[string, *rate.Limiter](limitersMax) // Fails only for a size below one.
	return &limiter{interval, burst, buckets}
}

func (l *limiter) allow(key string) bool { return l.bucket(key).Allow() }

func (l *limiter) bucket(key string) *rate.Limiter {
	bucket, ok := l.buckets.Get(key)
	if !ok {
		bucket = rate.NewLimiter(rate.Every(l.interval), l.burst)
		if other, found, _ := l.buckets.PeekOrAdd(key, bucket); found {
			bucket = other
		}
	}
	return bucket
}

// guess runs the check of a secret, unless the key has failed too many. Only failures count.
func (l *limiter) guess(key string, check func() error) error {
	return l.guessOr(errGuessing, key, check)
}

// guessOr is guess with a refusal of the caller's.
func (l *limiter) guessOr(tooMany error, key string, check func() error) error {
	if bucket, ok := l.buckets.Get(key); ok && bucket.Tokens() < 1 {
		return tooMany
	}
	err := check()
	if errors.Is(err, refusal.ErrUnauthenticated) || errors.Is(err, refusal.ErrNotFound) {
		l.allow(key)
	}
	return err
}

// inSlot runs work once fewer are running than slots has room for.
func inSlot(ctx context.Context, slots chan struct{}, work func() error) error {
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}
