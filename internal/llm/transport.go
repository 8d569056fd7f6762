package llm

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/bamltest/bamltest/internal/provider"
)

const maxRedirects = 10

func (c *Caller) transport(connectTimeout time.Duration) *http.Transport {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.transports[connectTimeout] == nil {
		c.transports[connectTimeout] = &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
			TLSHandshakeTimeout: connectTimeout,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: max(c.options.Parallel, 100),
			IdleConnTimeout:     90 * time.Second,
			DisableCompression:  true, // a compressed stream is held back by the server's buffer
			WriteBufferSize:     16 << 10,
			ReadBufferSize:      16 << 10,
		}
	}
	return c.transports[connectTimeout]
}

// helperClient is for what a request needs first: media and tokens.
func (c *Caller) helperClient() *http.Client {
	return &http.Client{Transport: c.transport(provider.DefaultConnectTimeout), Timeout: provider.DefaultRequestTimeout}
}

// stayOnHost follows a redirect only to the same server, or from its HTTP to its HTTPS.
// Go would drop Authorization on the way to another, but not x-api-key, nor the prompt.
func stayOnHost(next *http.Request, earlier []*http.Request) error {
	from, to := earlier[len(earlier)-1].URL, next.URL
	upgrade := from.Scheme == "http" && to.Scheme == "https" && from.Port() == ""
	if from.Host != to.Host || from.Scheme != to.Scheme && !upgrade {
		return fmt.Errorf("the server redirects to %s://%s, and credentials never follow to another host; if you trust it, make it the base_url", to.Scheme, to.Host)
	}
	if len(earlier) >= maxRedirects {
		return errors.New("the server keeps redirecting")
	}
	return nil
}
