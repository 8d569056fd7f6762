// Package llm calls a BAML client: it plans the attempts of its strategies, sends them,
// and waits when a provider asks for fewer requests.
package llm

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/bamltest/bamltest/internal/media"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/prompt"
	"github.com/bamltest/bamltest/internal/provider"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/secret"
)

// Options configure a Caller.
type Options struct {
	Media    *media.Store
	Secrets  *secret.Set     // masks errors, and gets each credential that the caller uses; may be nil
	Parallel int             // how many calls may run at once, and so how many connections are worth keeping
	OnWait   func(delta int) // gets +1 and -1 as a call starts and stops waiting on a rate limit; may be nil
}

// A Caller makes the calls of one run, which share its connections, rate limits and round-robin turns.
// It is safe for concurrent use.
type Caller struct {
	options  Options
	lifetime context.Context // of cloud accounts
	stop     context.CancelFunc
	fetcher  *http.Client // for what a request needs first: media and tokens

	hangsUp sync.Map // the hosts that close a connection after a stream although they offered to keep it

	mu         sync.Mutex
	targets    map[targetKey][]*target
	transports map[transportKey]*http.Transport
	limiters   map[string]*limiter
	turns      map[*project.Client]uint64
}

// NewCaller returns a caller, which must be closed.
func NewCaller(options Options) *Caller {
	if options.Secrets == nil {
		options.Secrets = &secret.Set{}
	}
	if options.OnWait == nil {
		options.OnWait = func(int) {}
	}
	c := &Caller{
		options: options, targets: map[targetKey][]*target{}, transports: map[transportKey]*http.Transport{},
		limiters: map[string]*limiter{}, turns: map[*project.Client]uint64{},
	}
	c.lifetime, c.stop = context.WithCancel(context.Background())
	c.fetcher = &http.Client{Transport: c.transport(transportKey{connectTimeout: provider.DefaultConnectTimeout}), Timeout: provider.DefaultRequestTimeout}
	return c
}

// Close closes the connections. No call may be running.
func (c *Caller) Close() {
	c.stop()
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, transport := range c.transports {
		transport.CloseIdleConnections()
	}
}

// A Call is one call of a BAML function.
type Call struct {
	Client *project.Client
	Env    func(string) (string, bool)
	Render func(prompt.Client) ([]prompt.Message, error) // called for each model client that is tried

	// Script, if set, answers each attempt in place of the network, with no key needed and no delay before a retry.
	// Strategies and finish-reason lists still apply. An error ends the call.
	Script func(ctx context.Context) (Scripted, error)
}

// Scripted is the outcome of a scripted attempt.
type Scripted struct {
	Text, FinishReason string
	Status             int // if not 0, the attempt fails with Text as the provider's message
	Delay              time.Duration
}

// An Answer is the outcome of a call. Only Text and Prompt may hold a secret.
type Answer struct {
	Client, Provider, Model string // of the client that answered or, if none did, was tried last
	Prompt                  []prompt.Message
	Text, FinishReason      string
	Usage                   *result.Usage // nil if the provider did not say
	Latency                 time.Duration // of the last attempt
	Waited                  time.Duration // on rate limits
	Attempts                []result.Attempt
	Notes                   []string // what the reply may have lost
}

// A SetupError is a fault that all the tests of a client share: an unset variable, a rejected key, a spent quota.
// They all get the same Message.
type SetupError struct{ Message string }

func (e *SetupError) Error() string { return e.Message }

// CollectSecrets adds to secrets each credential of each client of p that env can resolve.
func CollectSecrets(p *project.Project, env func(string) (string, bool), secrets *secret.Set) {
	seen := map[*project.Client]bool{}
	collect := func(root *project.Client) {
		for _, client := range modelClients(root, seen) {
			for _, credential := range provider.Resolve(client, env, provider.Live).Secrets {
				secrets.Add(credential)
			}
		}
	}
	for _, client := range p.Clients {
		collect(client)
	}
	for _, function := range p.Functions {
		collect(function.Client)
	}
}
