package llm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/bamltest/bamltest/internal/provider"
)

const (
	maxErrorBodySize = 1 << 20
	// lingerTime is how long the end of a finished stream is awaited, to keep its connection.
	lingerTime = 200 * time.Millisecond
	// errorBodyTime is how long the message of an error is awaited once its status has come.
	errorBodyTime = 5 * time.Second
)

// A watchdog cancels a request when a timeout runs out, and says which.
type watchdog struct {
	cancel context.CancelCauseFunc
	timer  *time.Timer
}

// set replaces the timeout. Zero means none.
func (w *watchdog) set(timeout time.Duration, waitingFor string) {
	if w.timer != nil {
		w.timer.Stop()
	}
	if timeout > 0 {
		cancel := w.cancel
		w.timer = time.AfterFunc(timeout, func() { cancel(fmt.Errorf("timed out after %v waiting for %s", timeout, waitingFor)) })
	}
}

func (w *watchdog) stop() { w.set(0, "") }

// linger replaces the timeout with lingerTime. Nobody reads why that ran out, so any timer will do.
func (w *watchdog) linger() {
	if w.timer == nil {
		w.set(lingerTime, "the end of the stream")
	} else {
		w.timer.Reset(lingerTime)
	}
}

// send makes one HTTP request.
func (c *Caller) send(ctx context.Context, t *target, route *route, body *provider.Body) (*provider.Reply, *failure) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	whole, next := watchdog{cancel: cancel}, watchdog{cancel: cancel}
	defer whole.stop()
	defer next.stop()
	whole.set(t.Timeouts.Request, "the reply (request_timeout_ms)")

	_, hangsUp := c.hangsUp.Load(route.url.Host)
	request := newRequest(ctx, route, body, hangsUp)
	if route.account != nil {
		if err := route.account.Authorize(request); err != nil {
			return nil, &failure{err: c.shared(t, provider.OtherCause, "getting its credentials", err)}
		}
	}
	response, err := route.client.Do(request)
	if err != nil {
		failed := &failure{err: c.failed(t, fmt.Errorf("calling %s: %w", route.url.Host, reason(ctx, err)))}
		if response != nil { // a redirect that was not followed
			failed.status = response.StatusCode
		}
		return nil, failed
	}
	defer response.Body.Close()
	// BAML takes any success for a stream, and only 200 for a whole reply.
	if response.StatusCode/100 != 2 || !t.Streams() && response.StatusCode != http.StatusOK {
		next.set(errorBodyTime, "the provider's message")
		return nil, c.refusal(t, response)
	}

	if t.Streams() {
		if response.Header.Get("Server") == "llama.cpp" {
			c.hangsUp.Store(route.url.Host, true)
		}
		next.set(t.Timeouts.FirstEvent, "the first token (time_to_first_token_timeout_ms)")
	}
	reply, err := t.Read(response.Body, route.account, func() { next.set(t.Timeouts.Idle, "the next token (idle_timeout_ms)") })
	if err != nil {
		err = fmt.Errorf("HTTP %d, but %w", response.StatusCode, reason(ctx, err))
		return nil, &failure{err: c.failed(t, err), status: response.StatusCode}
	}
	next.stop()
	whole.linger()
	_, _ = io.Copy(io.Discard, response.Body)
	return reply, nil
}

// newRequest returns a request. If resend is set, net/http sends it again when a kept connection turns out to be closed.
// That is not the default, since a server that hangs up may have done the work, and charged for it.
func newRequest(ctx context.Context, route *route, body *provider.Body, resend bool) *http.Request {
	request := http.Request{Method: http.MethodPost, URL: route.url, Header: route.header, GetBody: body.Open, ContentLength: body.Len()}
	request.Body, _ = body.Open()
	request.Host = route.header.Get("Host")
	if route.account != nil || body.ContentType != "" || resend {
		request.Header = route.header.Clone()
	}
	if resend && request.Header["Idempotency-Key"] == nil {
		request.Header["Idempotency-Key"] = nil // without a value, it is not sent
	}
	if body.ContentType != "" {
		request.Header.Set("Content-Type", body.ContentType)
	}
	return request.WithContext(ctx)
}

// reason returns why a request failed, without the URL, which may hold a key.
func reason(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if errors.Is(err, io.EOF) {
		return errors.New("the server closed the connection without a response")
	}
	return err
}

// refusal reads a response whose status is no success.
func (c *Caller) refusal(t *target, response *http.Response) *failure {
	data, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBodySize)) // the status is the news; any of the body helps
	body := string(data)
	f := &failure{status: response.StatusCode, cause: provider.Classify(response.StatusCode, response.Header, body)}
	f.awsRetries = t.Client.Provider == "aws-bedrock" && provider.AWSRetries(f.status, response.Header, body)
	err := statusError(f.status, provider.Message(c.options.Secrets.Mask(body)))
	switch f.cause {
	case provider.BadKey:
		what := "the provider rejected its credentials"
		if t.KeyName != "" {
			what = "the provider rejected the key in " + t.KeyName
		}
		f.err = c.shared(t, f.cause, what, err)
	case provider.NoQuota:
		what := "its quota or credit is used up"
		if t.KeyName != "" {
			what = "the quota or credit of the key in " + t.KeyName + " is used up"
		}
		f.err = c.shared(t, f.cause, what, err)
	case provider.Throttled:
		f.retryAfter = provider.RetryAfter(response.Header, body, time.Now())
		fallthrough
	default:
		f.err = c.failed(t, err)
	}
	return f
}
