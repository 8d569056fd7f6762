package llm

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/provider"
	"github.com/bamltest/bamltest/internal/secret"
)

// keptEnvironments is for how many environments a client's options stay resolved.
const keptEnvironments = 16

type targetKey struct {
	client *project.Client
	view   provider.View
}

// A target is a model client in one environment.
type target struct {
	*provider.Model
	variables []variable // those that resolving it read
	connect   func() (*route, error)
	setup     sync.Map // the first *SetupError of each provider.Cause
}

type variable struct {
	name, value string
	set         bool
}

// A route is how a target's live requests travel.
type route struct {
	url     *url.URL
	header  http.Header // shared, so never changed
	client  *http.Client
	account provider.Account // or nil
	limiter *limiter
}

// target resolves a client's options, or finds that it has done so with the same variables.
func (c *Caller) target(client *project.Client, env func(string) (string, bool), view provider.View) *target {
	key := targetKey{client, view}
	changed := func(v variable) bool {
		value, set := env(v.name)
		return value != v.value || set != v.set
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	known := c.targets[key]
	for _, t := range known {
		if !slices.ContainsFunc(t.variables, changed) {
			return t
		}
	}
	t := &target{}
	t.Model = provider.Resolve(client, func(name string) (string, bool) {
		value, set := env(name)
		t.variables = append(t.variables, variable{name, value, set})
		return value, set
	}, view)
	for _, credential := range t.Secrets {
		c.options.Secrets.Add(credential)
	}
	t.connect = sync.OnceValues(func() (*route, error) { return c.connect(t) })
	c.targets[key] = append([]*target{t}, known[:min(len(known), keptEnvironments-1)]...)
	return t
}

// unusable returns why no request can be made for the target, or nil.
func (c *Caller) unusable(t *target) error {
	switch {
	case len(t.Unset) == 1:
		return c.setupError(t, "%s is not set; export it or add it to .env", t.Unset[0])
	case len(t.Unset) > 1:
		return c.setupError(t, "%s are not set; export them or add them to .env", strings.Join(t.Unset, " and "))
	case t.Err != nil:
		return c.setupError(t, "%v", t.Err)
	}
	return nil
}

func (c *Caller) connect(t *target) (*route, error) {
	r := &route{header: http.Header{"User-Agent": {"bamltest"}, "Accept": {"*/*"}}}
	for _, field := range t.Headers() {
		if strings.ContainsAny(field.Value, "\r\n\x00") {
			return nil, c.setupError(t, "its header %s has a line break; look for one at the end of the key or variable", field.Name)
		}
		r.header.Set(field.Name, field.Value)
	}
	transport := c.transport(transportKey{t.Timeouts.Connect, r.header.Get("Authorization") == "Bearer "})
	r.client = &http.Client{Transport: transport, CheckRedirect: stayOnHost}
	var place string
	var err error
	if t.Cloud != nil {
		if r.account, err = t.Cloud.Open(c.lifetime, c.fetcher, c.options.Secrets); err != nil {
			return nil, c.setupError(t, "%v", err)
		}
		place = r.account.Place()
	}
	address := t.URL(place)
	if r.url, err = url.Parse(strings.TrimSpace(address)); err != nil || r.url.Host == "" || r.url.Scheme != "http" && r.url.Scheme != "https" {
		return nil, c.setupError(t, "%q is not an http or https URL", secret.MaskURL(address))
	}
	r.limiter = c.limiter(r.url.Host + "\x00" + strings.Join(t.Secrets, "\x00"))
	return r, nil
}
