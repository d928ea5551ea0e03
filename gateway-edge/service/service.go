// Package service is what people and Gateways can do, apart from how they ask. It checks who they
// are, looks up the facts that rules need, sends the commands, and carries out the effects of events.
package service

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/actors/connector"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/lane"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/actors/schedule"
	"github.com/holdfast-chat/holdfast/gateway-edge/metrics"
	"github.com/holdfast-chat/holdfast/projections"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
	"github.com/holdfast-chat/holdfast/streams"
)

const resumeTriesMax = 3

// Settings are what an operator may change.
type Settings struct {
	Lane       lane.Timings
	CloseGrace time.Duration
	// PluginFloor is the oldest published OpenClaw plugin that may pair, such as 1.20.0.
	PluginFloor string
	// FileBytesMax is the largest file that a person may upload.
	FileBytesMax int64
	// SchedulesMax is how many active or paused schedules an organization may have.
	SchedulesMax int
	Health       HealthSettings
}

// DefaultSettings are those that connectors are built for.
func DefaultSettings() Settings {
	// Older plugins put their credential into the URL, and URLs get logged.
	return Settings{
		Lane: lane.DefaultTimings(), CloseGrace: connector.DefaultCloseGrace, PluginFloor: "1.20.0", FileBytesMax: 100 << 20, SchedulesMax: schedule.DefaultMax,
		Health: DefaultHealthSettings(),
	}
}

// Config is what a service needs.
type Config struct {
	Settings
	Runtime  *runtime.Runtime
	Model    *projections.Model
	Journal  *streams.Journal
	Files    *streams.Files
	Wordings *streams.Wordings
	Metrics  *metrics.Metrics
	Epoch    string
	// SetupToken lets its holder create the first Owner.
	SetupToken string
	// TokensRevoked must end whatever a person still has open with a token that is no longer valid.
	TokensRevoked func(ctx context.Context, userID string)
	// PublicURL is the server's address as others reach it.
	PublicURL string
	// SSOName is what to call the single sign-on provider, if there is one.
	SSOName string
	Log     zerolog.Logger
}

// Service is one node's service.
type Service struct {
	config  Config
	runtime *runtime.Runtime
	model   *projections.Model
	*watching

	turns         *lru.Cache[string, *turn]
	guesses       *limiter
	floods        *limiter
	uploads       *limiter
	uploadedBytes *limiter
	creations     *limiter
	hashing       chan struct{}
	passwords     passwordGuard
	// linking has one slot, so that no identity is given to two accounts.
	linking chan struct{}
	// storing has a lock for each file that is being stored or sent, and sweeping for each organization being swept.
	storing, sweeping sync.Map
	sweeps            chan struct{}
	// posting has each errand for which an attempt is under way.
	posting sync.Map
	errands chan struct{}

	// ctx ends with the service, and so do the goroutines that effects start.
	ctx     context.Context
	cancel  context.CancelFunc
	effects sync.WaitGroup

	mu       sync.RWMutex
	gateways map[string]*Gateway // The live ones, by connector id.
	// agentsChangedAt is the sequence from which the read model's lists of agents are current.
	agentsChangedAt uint64
}

// New hosts every kind of actor on the runtime.
func New(config Config) *Service {
	s := &Service{
		config: config, runtime: config.Runtime, model: config.Model, watching: newWatching(config.Health),
		guesses:       newLimiter(guessInterval, guessBurst),
		floods:        newLimiter(floodInterval, floodBurst),
		uploads:       newLimiter(uploadInterval, uploadBurst),
		uploadedBytes: newByteLimiter(config.FileBytesMax),
		creations:     newLimiter(creationInterval, creationBurst),
		errands:       make(chan struct{}, errandsAtOnce),
		sweeps:        make(chan struct{}, sweepsAtOnce),
		hashing:       make(chan struct{}, hashesAtOnce),
		passwords:     newPasswordGuard(),
		linking:       make(chan struct{}, 1),
		gateways:      map[string]*Gateway{},
	}
	s.turns, _ = lru.New[string, *turn](turnsCachedMax) // Fails only for a size below one.
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.runtime.Host(s.kinds()...)
	s.runtime.Host(s.workKinds()...)
	s.runtime.Host(s.healthKinds()...)
	return s
}

// Resume takes up the work that the last process left. It must come before any Gateway connects.
func (s *Service) Resume(ctx context.Context) error {
	// First, or a lane that is due would take a socket that died with that process for a live one.
	err := s.closeLostSockets(ctx)
	// These are the first reads, so they may be what finds the read model damaged and has it rebuilt.
	for tries := 1; err != nil && tries < resumeTriesMax && ctx.Err() == nil; tries++ {
		time.Sleep(time.Second)
		err = s.closeLostSockets(ctx)
	}
	if err != nil {
		return err
	}
	s.runtime.KeepDeadlines()
	s.persist("take up watching the Gateways", s.resumeWatching)
	return nil
}

// Close stops the actors and the effects.
func (s *Service) Close() {
	s.runtime.Close()
	s.cancel()
	s.effects.Wait()
}

func (s *Service) position(sequence uint64) *holdfastv1.Position {
	return &holdfastv1.Position{Epoch: s.config.Epoch, Sequence: sequence}
}

func newID(prefix string) string { return ids.Derive(prefix, rand.Text()) }
