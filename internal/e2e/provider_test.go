package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"github.com/bamltest/bamltest/internal/value"
)

// A provider is a scripted model that streams Chat Completions. It sends back the last part of the last message,
// which may start with an order:
//
//	SLEEP 50ms text    wait first
//	HOLD text          wait until release is closed
//	STATUS 500 text    fail with that status and message
//	THROTTLE 60 text   fail with 429, and ask for a wait of that many seconds
//	CYCLE a|b|c        answer each in turn
//	MODEL              answer with the model's name
type provider struct {
	*httptest.Server
	requests atomic.Int64
	answer   atomic.Pointer[string] // if not empty, it stands in for the message
	release  chan struct{}
	cycled   atomic.Int64

	running, mostRunning atomic.Int64
}

func newProvider() *provider {
	p := &provider{release: make(chan struct{})}
	p.Server = httptest.NewServer(p)
	return p
}

func (p *provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	running := p.running.Add(1)
	defer p.running.Add(-1)
	for most := p.mostRunning.Load(); running > most && !p.mostRunning.CompareAndSwap(most, running); {
		most = p.mostRunning.Load()
	}
	p.requests.Add(1)
	reply := gjson.GetBytes(body, "messages.@reverse.0.content.@reverse.0.text").Str
	if answer := p.answer.Load(); answer != nil && *answer != "" {
		reply = *answer
	}
	order, rest, _ := strings.Cut(reply, " ")
	argument, text, _ := strings.Cut(rest, " ")
	switch order {
	case "SLEEP":
		delay, _ := time.ParseDuration(argument)
		select {
		case <-time.After(delay):
		case <-r.Context().Done():
		}
		reply = text
	case "HOLD":
		select {
		case <-p.release:
		case <-r.Context().Done():
		}
		reply = rest
	case "THROTTLE":
		w.Header().Set("Retry-After", argument)
		argument = "429"
		fallthrough
	case "STATUS":
		status, _ := strconv.Atoi(argument)
		http.Error(w, fmt.Sprintf(`{"error":{"message":%q}}`, text), status)
		return
	case "CYCLE":
		turns := strings.Split(rest, "|")
		reply = turns[int(p.cycled.Add(1)-1)%len(turns)]
	case "MODEL":
		reply = gjson.GetBytes(body, "model").Str
	}
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = fmt.Fprintf(w, `data: {"id":"c","object":"chat.completion.chunk","created":1,"model":"m","choices":[{"index":0,"delta":{"content":%s},"finish_reason":"stop"}],`+
		`"usage":{"prompt_tokens":11,"completion_tokens":7,"total_tokens":18}}`+"\n\ndata: [DONE]\n\n", value.AppendString(nil, reply))
}
