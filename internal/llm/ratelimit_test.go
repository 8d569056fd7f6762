package llm_test

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"github.com/bamltest/bamltest/internal/llm"
)

// inTurn answers with each handler once, and then goes on with the last.
func inTurn(handlers ...http.HandlerFunc) http.HandlerFunc {
	var served atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) { handlers[min(int(served.Add(1)), len(handlers))-1](w, r) }
}

func TestRetryAfterIsWaitedFor(t *testing.T) {
	const policy = "retry_policy Once {\nmax_retries 1\nstrategy {\ntype constant_delay\ndelay_ms 1\n}\n}\n"
	for name, source := range map[string]string{
		"no policy": chat("C", ""),
		"policy":    policy + strings.Replace(chat("C", ""), "provider", "retry_policy Once\nprovider", 1),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var waits []int
			caller := llm.NewCaller(llm.Options{OnWait: func(delta int) { waits = append(waits, delta) }})
			defer caller.Close()
			start := time.Now()
			answer, err := caller.Do(t.Context(), newCall(t, source, serve(t, inTurn(respond(529, "Busy.", "Retry-After-Ms", "400"), answerOK))))
			assert.NilError(t, err)
			assert.Assert(t, time.Since(start) >= 400*time.Millisecond)
			assert.Assert(t, answer.Waited > 0 && answer.Waited+answer.Latency <= time.Since(start))
			assert.DeepEqual(t, waits, []int{+1, -1})
			assert.Equal(t, answer.Attempts[0].Status, 529)
		})
	}
}

func TestFallbackDoesNotWait(t *testing.T) {
	source := chat("A", "") + chat("B", "") + client("C", "fallback", "strategy [A, B]")
	answer, err := newCaller(t, "").Do(t.Context(), newCall(t, source, serve(t, inTurn(respond(429, "", "Retry-After", "100"), answerOK))))
	assert.NilError(t, err)
	assert.Equal(t, answer.Client, "B")
	assert.Equal(t, answer.Waited, time.Duration(0))
}

func TestWaitingEnds(t *testing.T) {
	caller := newCaller(t, "")
	limited := respond(429, "Slow down.")
	aging := func(w http.ResponseWriter, r *http.Request) {
		caller.AgeDrySpells(llm.MaxDrySpell)
		limited(w, r)
	}
	call := newCall(t, chat("C", ""), serve(t, inTurn(limited, aging, limited)))
	// Once one call has given up, the next does not start the wait anew.
	for _, attempts := range []int{2, 1} {
		answer, err := caller.Do(t.Context(), call)
		assert.ErrorContains(t, err, "HTTP 429 Too Many Requests: Slow down. (gave up: it has served no request for 1m")
		assert.Equal(t, len(answer.Attempts), attempts)
	}
}

func TestWaitingIsCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	caller := llm.NewCaller(llm.Options{OnWait: func(int) { cancel() }})
	defer caller.Close()
	_, err := caller.Do(ctx, newCall(t, chat("C", ""), serve(t, respond(429, "", "Retry-After", "100"))))
	assert.ErrorIs(t, err, context.Canceled)
}

func TestConcurrencyFallsAndRises(t *testing.T) {
	var slots, busy, refused, peak atomic.Int64
	env := serve(t, func(w http.ResponseWriter, r *http.Request) {
		n := busy.Add(1)
		if n > slots.Load() {
			busy.Add(-1)
			refused.Add(1)
			respond(429, "Slow down.")(w, r)
			return
		}
		peak.Store(max(peak.Load(), n))
		time.Sleep(5 * time.Millisecond)
		busy.Add(-1)
		answerOK(w, r)
	})
	caller, call := newCaller(t, ""), newCall(t, chat("C", ""), env)
	const workers, each = 10, 12
	callAll := func() {
		var group sync.WaitGroup
		for range workers {
			group.Go(func() {
				for range each {
					_, err := caller.Do(t.Context(), call)
					assert.Check(t, err)
				}
			})
		}
		group.Wait()
	}
	slots.Store(2)
	callAll()
	assert.Assert(t, refused.Load() < workers*each/2, "%d requests were refused", refused.Load())
	slots.Store(workers)
	callAll()
	assert.Assert(t, peak.Load() > 4, "at most %d ran at once", peak.Load())
}
