package connector

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
)

const (
	postExtension    = ".json"
	refusedExtension = ".refused"
	// postScanInterval only matters for a post whose writer died before it could tell the connector.
	postScanInterval = time.Minute
	outcomesMax      = 4096
)

// postQueue is a folder with one file for each post that is still to be sent. It is no table of the
// store, since other processes add to it whether or not the connector runs.
type postQueue struct {
	dir     string
	added   chan struct{}
	stopped <-chan struct{}

	mu       sync.Mutex
	waiting  map[string]chan outcome
	outcomes *lru.Cache[string, outcome] // For a writer that asks only after its post was sent.
}

type outcome struct {
	receipt Receipt
	err     error
}

func postsPath(stateDir, connectorID string) string {
	return filepath.Join(stateDir, "posts-"+safe.Digest(connectorID)[:16])
}

func newPostQueue(dir string, stopped <-chan struct{}) *postQueue {
	outcomes, _ := lru.New[string, outcome](outcomesMax) // Fails only for a size below one.
	return &postQueue{dir: dir, added: make(chan struct{}, 1), stopped: stopped, waiting: map[string]chan outcome{}, outcomes: outcomes}
}

// await gives what became of a post that has just been queued.
func (q *postQueue) await(ctx context.Context, name string) (Receipt, error) {
	told := make(chan outcome, 1)
	q.mu.Lock()
	if known, ok := q.outcomes.Get(name); ok {
		told <- known
	}
	q.waiting[name] = told
	q.mu.Unlock()
	select {
	case q.added <- struct{}{}:
	default:
	}
	select {
	case result := <-told:
		told <- result
	case <-ctx.Done():
	case <-q.stopped:
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.waiting, name)
	select {
	case result := <-told: // Also one that came as the wait ended, for it counts as told.
		return result.receipt, result.err
	default:
		return Receipt{}, nil
	}
}

// tell reports whether anyone was waiting.
func (q *postQueue) tell(name string, result outcome) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.outcomes.Add(name, result)
	told, waits := q.waiting[name]
	if waits {
		told <- result
	}
	return waits
}

// sendPosts sends one post at a time, oldest first, until ctx ends or the folder fails.
func (c *connector) sendPosts(ctx context.Context) error {
	for resumed := true; ctx.Err() == nil; resumed = false {
		entries, err := os.ReadDir(c.posts.dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) != postExtension {
				continue
			}
			if err := c.sendPost(ctx, entry.Name(), resumed); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		select {
		case <-c.posts.added:
		case <-time.After(postScanInterval):
		case <-ctx.Done():
		}
	}
	return nil
}

func (c *connector) sendPost(ctx context.Context, name string, resumed bool) error {
	if _, err := c.link.await(ctx); err != nil { // Until then, deleting the file withdraws the post.
		return err
	}
	path, log := filepath.Join(c.posts.dir, name), c.Log.With().Str("post", name).Logger()
	var receipt Receipt
	out, err := readPost(path)
	if err == nil {
		// Any other post is simply written again, which also shows a key that was used for other text.
		receipt, err = c.deliver(ctx, &log, out, resumed && out.fileCount > 0)
	}
	_, refused := errors.AsType[*RefusalError](err)
	if err != nil && !refused && ctx.Err() != nil || errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if told := c.posts.tell(name, outcome{receipt, err}); err == nil || told && refused {
		return os.Remove(path)
	}
	kept := strings.TrimSuffix(path, postExtension) + refusedExtension
	log.Error().Err(err).Str("kept_in", kept).Msg("a queued post was not sent")
	return os.Rename(path, kept)
}

func readPost(path string) (*send, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var message Message
	if json.Unmarshal(data, &message) != nil || strings.TrimSpace(message.Text) == "" && len(message.Files) == 0 {
		return nil, fmt.Errorf("%s is damaged", path)
	}
	frames, err := postFrames(message)
	return &send{frames: frames, files: message.Files, fileCount: len(message.Files)}, err
}
