package llm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"
)

const maxRedirects = 10

// A transportKey holds what clients must have in common to share connections.
type transportKey struct {
	connectTimeout time.Duration
	emptyKey       bool
}

func (c *Caller) transport(key transportKey) *http.Transport {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.transports[key] == nil {
		c.transports[key] = &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         key.dial,
			TLSHandshakeTimeout: key.connectTimeout,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: max(c.options.Parallel, 100),
			IdleConnTimeout:     90 * time.Second,
			DisableCompression:  true, // a compressed stream is held back by the server's buffer
			WriteBufferSize:     16 << 10,
			ReadBufferSize:      16 << 10,
		}
	}
	return c.transports[key]
}

func (key transportKey) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: key.connectTimeout}).DialContext(ctx, network, address)
	if err == nil && key.emptyKey {
		conn = emptyKeyConn{conn}
	}
	return conn, err
}

// An emptyKeyConn sends an empty key to a plain HTTP server as BAML does, with the space after "Bearer",
// which net/http trims. A local server that splits the header at that space can tell the difference.
type emptyKeyConn struct{ net.Conn }

func (c emptyKeyConn) Write(p []byte) (int, error) {
	if !bytes.HasPrefix(p, []byte("POST ")) {
		return c.Conn.Write(p)
	}
	n, err := c.Conn.Write(bytes.Replace(p, []byte("\r\nAuthorization: Bearer\r\n"), []byte("\r\nAuthorization: Bearer \r\n"), 1))
	return min(n, len(p)), err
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
