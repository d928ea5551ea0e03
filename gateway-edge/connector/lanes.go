package connector

import (
	"context"
	"sync"
	"time"
)

// lanes runs the jobs of one conversation in order, and conversations side by side. An idle
// conversation costs nothing.
type lanes struct {
	tasks   *sync.WaitGroup
	mu      sync.Mutex
	waiting map[string][]func() // Has an entry while the conversation's goroutine lives.
}

func (l *lanes) push(conversation string, job func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if jobs, busy := l.waiting[conversation]; busy {
		l.waiting[conversation] = append(jobs, job)
		return
	}
	if l.waiting == nil {
		l.waiting = map[string][]func(){}
	}
	l.waiting[conversation] = nil
	l.tasks.Go(func() {
		for ; job != nil; job = l.next(conversation) {
			job()
		}
	})
}

func (l *lanes) next(conversation string) func() {
	l.mu.Lock()
	defer l.mu.Unlock()
	jobs := l.waiting[conversation]
	if len(jobs) == 0 {
		delete(l.waiting, conversation)
		return nil
	}
	job := jobs[0]
	jobs[0], l.waiting[conversation] = nil, jobs[1:]
	return job
}

type semaphore chan struct{}

// acquire reports false, and holds nothing, if ctx ends first.
func (s semaphore) acquire(ctx context.Context) bool {
	if ctx.Err() != nil {
		return false
	}
	select {
	case s <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (s semaphore) release() { <-s }

// sleep reports false if ctx ends first.
func sleep(ctx context.Context, duration time.Duration) bool {
	if duration > 0 {
		select {
		case <-time.After(duration):
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}

// doubled gives base × 2^times, up to limit.
func doubled(base time.Duration, times int, limit time.Duration) time.Duration {
	return min(base<<min(times, 16), limit)
}

// gather gives first and whatever else is already waiting in queue, up to the queue's capacity.
func gather[T any](first T, queue chan T) []T {
	batch := []T{first}
	for range len(queue) {
		batch = append(batch, <-queue)
	}
	return batch
}
