package llm

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"
)

// A limiter bounds the requests in flight to one provider with one key. It has no limit until one is throttled.
// The limit is then the number still in flight, which is what the provider was willing to serve, and rises by one
// each time as many have succeeded. The step back up to where the provider last said no is taken more slowly.
type limiter struct {
	mu        sync.Mutex
	limit     int
	inFlight  int
	queue     []chan struct{} // first come, first served
	successes int             // since the limit changed
	refusedAt int             // the concurrency at which a request was last throttled
	dryFrom   time.Time       // the first throttled request since the last success; zero if there is none
}

// caution is how many times more successes the step up to refusedAt takes.
const caution = 4

func (c *Caller) limiter(key string) *limiter {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.limiters[key] == nil {
		c.limiters[key] = &limiter{limit: math.MaxInt32}
	}
	return c.limiters[key]
}

// enter takes a place and returns nil, or returns a ticket to await.
func (l *limiter) enter() chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.inFlight < l.limit {
		l.inFlight++
		return nil
	}
	ticket := make(chan struct{})
	l.queue = append(l.queue, ticket)
	return ticket
}

// await returns once the ticket has a place, or without one on an error.
func (l *limiter) await(ctx context.Context, ticket chan struct{}) error {
	select {
	case <-ticket:
		return nil
	case <-ctx.Done():
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.Index(l.queue, ticket); i >= 0 {
		l.queue = slices.Delete(l.queue, i, i+1)
	} else {
		l.inFlight--
		l.admit()
	}
	return context.Cause(ctx)
}

// leave gives up the place of a request that was not throttled.
func (l *limiter) leave(succeeded bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.inFlight--
	if succeeded {
		l.dryFrom = time.Time{}
		l.successes++
		rounds := 1
		if l.limit+1 == l.refusedAt {
			rounds = caution
		}
		if l.successes/rounds >= l.limit {
			l.limit, l.successes = l.limit+1, 0
		}
	}
	l.admit()
}

// throttle gives up the place of a request that was. It returns whether others are in flight,
// and for how long the provider has done nothing but throttle.
func (l *limiter) throttle() (busy bool, dry time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.inFlight--
	l.limit, l.successes = max(1, min(l.limit, l.inFlight)), 0
	l.refusedAt = l.limit + 1
	if l.dryFrom.IsZero() {
		l.dryFrom = time.Now()
	}
	busy = l.inFlight > 0
	l.admit()
	return busy, time.Since(l.dryFrom)
}

func (l *limiter) admit() {
	for l.inFlight < l.limit && len(l.queue) > 0 {
		l.inFlight++
		close(l.queue[0])
		l.queue = l.queue[1:]
	}
}
