package llm

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/bamltest/bamltest/internal/provider"
	"github.com/bamltest/bamltest/internal/result"
)

// The bounds of waiting on a rate limit.
const (
	// maxRetryAfter is the longest single wait that a provider may ask for.
	maxRetryAfter = 2 * time.Minute
	// MaxDrySpell is how long a provider may throttle every request before calls stop waiting for it.
	// It outlasts a limit per minute.
	MaxDrySpell = 65 * time.Second
	// maxWait is the wait after which a call that is throttled again gives up.
	maxWait = 5 * time.Minute
)

const (
	firstBackoff, longestBackoff = 100 * time.Millisecond, 8 * time.Second
	bedrockTries                 = 3 // BAML's AWS library repeats a request by itself, under any retry policy
)

// A run is one call under way.
type run struct {
	plan
	ctx       context.Context
	answer    *Answer
	notBefore map[*target]time.Time // as throttled responses asked
}

// A failure is an attempt without a reply.
type failure struct {
	err        error // cleaned
	status     int   // 0 if no response came
	cause      provider.Cause
	retryAfter time.Duration
	unsent     bool // the request could not be made, so trying it again is no use
	awsRetries bool // the provider is Bedrock, and BAML's AWS library would send the request again
	final      bool // no other attempt follows
}

// Do makes a call. The Answer is never nil: beside an error it has the prompt and the attempts so far.
func (c *Caller) Do(ctx context.Context, call Call) (*Answer, error) {
	r := &run{plan: plan{caller: c, call: &call}, ctx: ctx, answer: &Answer{Client: call.Client.Name, Provider: call.Client.Provider}}
	if err := r.add(call.Client); err != nil {
		return r.answer, err
	}
	r.answer.Notes = r.notes
	last := &failure{err: fmt.Errorf("client %s nests more than %d strategies", call.Client.Name, MaxPlanSize)}
	onlySetup := true
	for i, step := range r.steps {
		if last.unsent && step.target == r.steps[i-1].target {
			continue
		}
		fallsBack := i+1 < len(r.steps) && r.steps[i+1].target != step.target
		reply, failed := r.try(step.target, fallsBack)
		if failed == nil {
			return r.answer, r.accept(step.target, reply)
		}
		last = failed
		_, setup := errors.AsType[*SetupError](last.err)
		onlySetup = onlySetup && setup
		if ctx.Err() != nil || last.final {
			return r.answer, last.err
		}
		if last.unsent && fallsBack {
			r.answer.Attempts = append(r.answer.Attempts, result.Attempt{Client: step.Client.Name, Error: last.err.Error()})
		} else if !last.unsent && call.Script == nil && i+1 < len(r.steps) {
			if err := sleep(ctx, step.delay); err != nil {
				return r.answer, r.interrupted(step.target, "to try again", err)
			}
		}
	}
	if len(r.steps) < 2 || onlySetup || last.unsent {
		return r.answer, last.err
	}
	// Not wrapped: a SetupError among other failures is not the whole story.
	return r.answer, fmt.Errorf("all %d attempts failed; the last: %s", len(r.answer.Attempts), last.err.Error())
}

func (r *run) accept(t *target, reply *provider.Reply) error {
	r.answer.Text, r.answer.FinishReason, r.answer.Usage = reply.Text, reply.FinishReason, reply.Usage
	for _, note := range reply.Notes() {
		r.answer.Notes = append(r.answer.Notes, r.caller.clean(note))
	}
	return r.caller.accept(t, reply)
}

// try makes one step of the plan. If it fails and fallsBack is set, another client is next.
func (r *run) try(t *target, fallsBack bool) (*provider.Reply, *failure) {
	r.answer.Client, r.answer.Provider, r.answer.Model, r.answer.Prompt = t.Client.Name, t.Client.Provider, t.Name, nil
	messages, err := r.call.Render(t.Client)
	if err != nil {
		return nil, &failure{err: r.caller.mask(err), unsent: true}
	}
	r.answer.Prompt = t.Arrange(messages)
	if r.call.Script != nil {
		return r.script(t)
	}
	body, err := t.Write(r.ctx, r.answer.Prompt, r.caller.options.Media, r.caller.fetcher)
	if err != nil {
		return nil, &failure{err: r.caller.failed(t, err), unsent: true}
	}
	route, err := t.connect()
	if err != nil {
		return nil, &failure{err: err, unsent: true}
	}
	return r.persist(t, route, body, fallsBack)
}

// persist sends a request until it is answered, or fails in a way that is left to the plan.
func (r *run) persist(t *target, route *route, body *provider.Body, fallsBack bool) (*provider.Reply, *failure) {
	for tries := 1; ; tries++ {
		if err := r.waitForPlace(t, route.limiter); err != nil {
			return nil, &failure{err: r.interrupted(t, "on a rate limit", err)}
		}
		reply, failed := r.timed(t, func() (*provider.Reply, *failure) { return r.caller.send(r.ctx, t, route, body) })
		// What a fallback is there to absorb must not slow down its other members, which may share the key.
		if failed == nil || failed.cause != provider.Throttled || fallsBack {
			route.limiter.leave(failed == nil)
		} else if again := r.backOff(t, route.limiter, failed, tries); again {
			continue
		}
		if failed == nil || !failed.awsRetries || failed.final || tries >= bedrockTries {
			return reply, failed
		}
		if err := sleep(r.ctx, backoff(tries)); err != nil {
			return nil, &failure{err: r.interrupted(t, "to try again", err)}
		}
	}
}

// backOff deals with a throttled request, and reports whether to send it again. A managed one is left to the plan.
func (r *run) backOff(t *target, l *limiter, f *failure, tries int) bool {
	busy, dry := l.throttle()
	if r.managed {
		return false
	}
	switch {
	case f.retryAfter > maxRetryAfter:
		f.err = fmt.Errorf("%w (it asks for a wait of %v, and the limit is %v)", f.err, f.retryAfter.Round(time.Second), maxRetryAfter)
	case dry > MaxDrySpell:
		f.err = fmt.Errorf("%w (gave up: it has served no request for %v)", f.err, dry.Round(time.Second))
	case r.answer.Waited > maxWait:
		f.err = fmt.Errorf("%w (gave up after waiting for %v)", f.err, r.answer.Waited.Round(time.Second))
	default:
		// The first time, waiting for one of the requests in flight to end is enough.
		if !busy || tries > 1 {
			r.holdOff(t, max(f.retryAfter, backoff(tries)))
		}
		return true
	}
	f.final = true
	return false
}

func (r *run) holdOff(t *target, wait time.Duration) {
	if r.notBefore == nil {
		r.notBefore = map[*target]time.Time{}
	}
	r.notBefore[t] = time.Now().Add(wait)
}

// backoff doubles with each try. It is jittered, so that calls that failed together do not return together.
func backoff(tries int) time.Duration {
	wait := min(firstBackoff<<min(tries-1, 10), longestBackoff)
	return wait - rand.N(wait/4)
}

// waitForPlace waits for as long as the provider asked, and then for a place under the limit.
func (r *run) waitForPlace(t *target, l *limiter) error {
	if pause := time.Until(r.notBefore[t]); pause > 0 {
		if err := r.waiting(func() error { return sleep(r.ctx, pause) }); err != nil {
			return err
		}
	}
	if ticket := l.enter(); ticket != nil {
		return r.waiting(func() error { return l.await(r.ctx, ticket) })
	}
	return nil
}

func (r *run) waiting(wait func() error) error {
	start := time.Now()
	r.caller.options.OnWait(+1)
	err := wait()
	r.caller.options.OnWait(-1)
	r.answer.Waited += time.Since(start)
	return err
}

// interrupted explains a wait that the context ended, with what the provider last said.
func (r *run) interrupted(t *target, waiting string, cause error) error {
	err := fmt.Errorf("client %s was waiting %s: %w", t.Client.Name, waiting, cause)
	if n := len(r.answer.Attempts); n > 0 {
		return fmt.Errorf("%w\nthe last attempt: %s", err, r.answer.Attempts[n-1].Error)
	}
	return err
}

// timed makes an attempt and lists it in the answer.
func (r *run) timed(t *target, attempt func() (*provider.Reply, *failure)) (*provider.Reply, *failure) {
	start := time.Now()
	reply, failed := attempt()
	r.answer.Latency = time.Since(start)
	listed := result.Attempt{Client: t.Client.Name, Status: http.StatusOK, LatencyMS: r.answer.Latency.Milliseconds()}
	if failed != nil {
		listed.Status, listed.Error = failed.status, failed.err.Error()
		if failed.retryAfter > 0 && failed.retryAfter <= maxRetryAfter {
			r.holdOff(t, failed.retryAfter)
		}
	}
	r.answer.Attempts = append(r.answer.Attempts, listed)
	return reply, failed
}

func (r *run) script(t *target) (*provider.Reply, *failure) {
	return r.timed(t, func() (*provider.Reply, *failure) {
		scripted, err := r.call.Script(r.ctx)
		if err == nil {
			err = sleep(r.ctx, scripted.Delay)
		}
		if err != nil {
			return nil, &failure{err: err, final: true}
		}
		if scripted.Status != 0 {
			return nil, &failure{err: r.caller.failed(t, statusError(scripted.Status, scripted.Text)), status: scripted.Status}
		}
		return &provider.Reply{Text: scripted.Text, FinishReason: scripted.FinishReason}, nil
	})
}

func sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return nil
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
