package llm_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"gotest.tools/v3/assert"
	is "gotest.tools/v3/assert/cmp"

	"github.com/bamltest/bamltest/internal/llm"
	"github.com/bamltest/bamltest/internal/prompt"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/value"
)

const awsOptions = `endpoint_url env.URL;region "us-west-2";access_key_id "FAKEID";secret_access_key env.KEY`

func TestUsage(t *testing.T) {
	env := serve(t, func(w http.ResponseWriter, r *http.Request) {
		speak(w, r.URL.Path, gjson.Get(readBody(r), "stream").Bool() || strings.Contains(r.URL.Path, "stream"), `"ok"`, "")
	})
	clip := prompt.Part{Media: &value.Media{Kind: value.Audio, Base64: "AAAA", MediaType: "audio/wav"}}
	for _, provider := range []string{"openai", "openai-responses", "openai-transcriptions", "anthropic", "google-ai", "aws-bedrock"} {
		for _, stream := range []bool{true, false} {
			t.Run(fmt.Sprint(provider, stream), func(t *testing.T) {
				options, parts := "base_url env.URL;api_key env.KEY", []prompt.Part{clip}
				if provider == "aws-bedrock" {
					options, parts = awsOptions, nil
				}
				source := client("C", provider, fmt.Sprintf(`model "m";supports_streaming %v;%s`, stream, options))
				answer, err := newCaller(t, "").Do(t.Context(), newCall(t, source, env, parts...))
				assert.NilError(t, err)
				assert.DeepEqual(t, answer.Usage, &result.Usage{Input: 11, Output: 7})
				assert.Equal(t, answer.Model+" "+answer.Text, "m ok")
			})
		}
	}
}

// stall sends the start of a response and nothing more.
func stall(start string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if start != "" {
			fmt.Fprint(w, start)
			w.(http.Flusher).Flush()
		}
		<-r.Context().Done()
	}
}

func respond(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func endless(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		block := strings.Repeat(text, 1+64<<10/len(text))
		for err := error(nil); err == nil; {
			_, err = io.WriteString(w, block)
		}
	}
}

func TestFaults(t *testing.T) {
	const whole = "supports_streaming false"
	for name, test := range map[string]struct {
		options string
		handler http.HandlerFunc
		want    string
		setup   bool
	}{
		"hang":           {"http {;request_timeout_ms 50;}", stall(""), "timed out after 50ms waiting for the reply (request_timeout_ms)", false},
		"no first token": {"http {;time_to_first_token_timeout_ms 50;}", stall(": hello\n\n"), "HTTP 200, but timed out after 50ms waiting for the first token", false},
		"stall":          {"http {;idle_timeout_ms 50;}", stall(chunk("a", "null")), "HTTP 200, but timed out after 50ms waiting for the next token", false},
		"closed":         {"", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "closed the connection without a response", false},
		"broken off":     {"", respond(200, chunk("a", "null"), "Content-Length", "999"), "HTTP 200, but reading the stream: unexpected EOF", false},
		"HTML":           {"", respond(502, "<h1>Bad\n gateway</h1>"), "client C: HTTP 502 Bad Gateway: <h1>Bad gateway</h1>", false},
		"HTML stream":    {"", respond(200, "<h1>Sign in</h1>"), "supports_streaming false): <h1>Sign in</h1>", false},
		"HTML whole":     {whole, respond(200, "<h1>Sign in</h1>"), "no valid JSON: <h1>Sign in</h1>", false},
		"deep JSON":      {whole, respond(200, strings.Repeat("[", 1<<20)), "no valid JSON", false},
		"error event":    {"", respond(200, `data: {"error":{"message":"Out of `+key+`"}}`+"\n\n"), "reported an error: Out of ***", false},
		"endless line":   {"", endless("x"), "larger than the limit of 32 MiB", false},
		"endless text":   {"", endless(chunk(strings.Repeat("x", 8000), "null")), "larger than the limit of 32 MiB", false},
		"endless pings":  {"", endless(": " + strings.Repeat("x", 8000) + "\n\n"), "larger than the limit of 256 MiB", false},
		"endless whole":  {whole, endless("x"), "larger than the limit of 32 MiB", false},
		"redirect":       {"", respond(307, "", "Location", "http://127.0.0.1:1/v1"), "redirects to http://127.0.0.1:1, and credentials never follow", false},
		"redirect loop":  {"", respond(307, "", "Location", "/again"), "keeps redirecting", false},
		"echoed key":     {"", respond(500, strings.Repeat("x", 705)+key+strings.Repeat("y", 999)), "x***y", false},
		"rejected key":   {"", respond(401, `{"error":{"message":"Bad key `+strings.ReplaceAll(key, "/", `\/`)+`"}}`), "client C: the provider rejected the key in KEY: HTTP 401 Unauthorized: Bad key ***", true},
		"no quota":       {"", respond(429, `{"error":{"message":"Pay.","code":"insufficient_quota"}}`), "quota or credit of the key in KEY is used up: HTTP 429 Too Many Requests: Pay.", true},
		"long wait":      {"", respond(429, "Later.", "Retry-After", "3600"), "Later. (it asks for a wait of 1h0m0s", false},
		"unset":          {"user env.NOBODY", answerOK, "client C: NOBODY is not set; export it or add it to .env", true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			answer, err := newCaller(t, "").Do(t.Context(), newCall(t, chat("C", test.options), serve(t, test.handler)))
			assert.ErrorContains(t, err, test.want)
			_, setup := errors.AsType[*llm.SetupError](err)
			assert.Equal(t, setup, test.setup)
			assert.Assert(t, len(answer.Attempts) <= 1)
			assert.Assert(t, !strings.Contains(fmt.Sprint(err, answer.Attempts), "planted"))
		})
	}
}

func TestRejectedKeyHasOneMessage(t *testing.T) {
	env := serve(t, func(w http.ResponseWriter, r *http.Request) { respond(401, fmt.Sprint("request ", time.Now()))(w, r) })
	caller, call := newCaller(t, ""), newCall(t, chat("C", ""), env)
	_, first := caller.Do(t.Context(), call)
	_, second := caller.Do(t.Context(), call)
	assert.Error(t, second, first.Error())
}

func TestRedirectOnTheSameServer(t *testing.T) {
	env := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/moved" {
			http.Redirect(w, r, "/moved", http.StatusPermanentRedirect)
		} else if r.Header.Get("Authorization") == "Bearer "+key && strings.Contains(readBody(r), "Hello.") {
			answerOK(w, r)
		}
	})
	_, err := newCaller(t, "").Do(t.Context(), newCall(t, chat("C", ""), env))
	assert.NilError(t, err)
}

func TestStreamThatStaysOpenAfterItsEnd(t *testing.T) {
	answer, err := newCaller(t, "").Do(t.Context(), newCall(t, chat("C", ""), serve(t, stall(chunk("a", "null")+"data: [DONE]\n\n"))))
	assert.NilError(t, err)
	assert.Equal(t, answer.Text, "a")
}

func TestEmptyKey(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	assert.NilError(t, err)
	defer listener.Close()
	head := make(chan string, 1)
	go func() {
		conn, _ := listener.Accept()
		defer conn.Close()
		text, _ := bufio.NewReader(conn).ReadString('{')
		head <- text
	}()
	_, _ = newCaller(t, "").Do(t.Context(), newCall(t, chat("C", ""), variables{"URL": "http://" + listener.Addr().String(), "KEY": ""}))
	assert.Assert(t, is.Contains(<-head, "\r\nAuthorization: Bearer \r\n"))
}

func TestCallsWithTheirOwnVariables(t *testing.T) {
	env := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, chunk(r.Header.Get("Authorization"), `"stop"`))
	})
	caller, call := newCaller(t, ""), newCall(t, chat("C", ""), env)
	for _, key := range []string{"one", "two", "one"} {
		call.Env = variables{"URL": env["URL"], "KEY": key}.lookup
		answer, err := caller.Do(t.Context(), call)
		assert.NilError(t, err)
		assert.Equal(t, answer.Text, "Bearer "+key)
	}
}

func TestConnectionsAreKept(t *testing.T) {
	var peers sync.Map
	env := serve(t, func(w http.ResponseWriter, r *http.Request) {
		peers.Store(r.RemoteAddr, true)
		answerOK(w, r)
		w.(http.Flusher).Flush()
	})
	caller, call := newCaller(t, ""), newCall(t, chat("C", ""), env)
	for range 20 {
		_, err := caller.Do(t.Context(), call)
		assert.NilError(t, err)
	}
	connections := 0
	for range peers.Range {
		connections++
	}
	assert.Equal(t, connections, 1)
}

func TestKeptConnectionThatIsClosed(t *testing.T) {
	for server, resent := range map[string]bool{"llama.cpp": true, "other": false} {
		answer := respond(200, chunk("ok", `"stop"`), "Server", server)
		hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
		caller, call := newCaller(t, ""), newCall(t, chat("C", ""), serve(t, inTurn(answer, hangUp, answer)))
		_, err := caller.Do(t.Context(), call)
		assert.NilError(t, err)
		_, err = caller.Do(t.Context(), call)
		assert.Equal(t, err == nil, resent, "%s: %v", server, err)
	}
}

func TestRoundRobinMovesOnBetweenCalls(t *testing.T) {
	source := chat("A", "") + chat("B", "") + client("C", "round-robin", "strategy [A, B];start 1")
	caller, call := newCaller(t, ""), newCall(t, source, serve(t, answerOK))
	for _, want := range []string{"B", "A", "B"} {
		answer, err := caller.Do(t.Context(), call)
		assert.NilError(t, err)
		assert.Equal(t, answer.Client, want)
	}
}

func TestScript(t *testing.T) {
	source := "retry_policy Slow {\nmax_retries 2000000000\nstrategy {\ntype constant_delay\ndelay_ms 99999999\n}\n}\n" +
		chat("A", "") + chat("B", `finish_reason_deny_list ["content_filter"]`) + client("C", "fallback;retry_policy Slow", "strategy [A, B]")
	do := func(script ...llm.Scripted) (*llm.Answer, error) {
		call, next := newCall(t, source, nil), -1
		call.Script = func(context.Context) (llm.Scripted, error) {
			next++
			return script[min(next, len(script)-1)], nil
		}
		return newCaller(t, "").Do(t.Context(), call)
	}
	down := llm.Scripted{Status: 503, Text: "Down."}

	answer, err := do(down, llm.Scripted{Text: "Half", FinishReason: "length"})
	assert.NilError(t, err)
	assert.Equal(t, answer.Client+" "+answer.Text, "B Half")
	assert.Equal(t, answer.Attempts[0].Error, "client A: HTTP 503 Service Unavailable: Down.")
	assert.DeepEqual(t, answer.Notes, []string{`the reply was cut short by a token limit (finish reason "length")`})

	_, err = do(down, llm.Scripted{FinishReason: "content_filter"})
	assert.Error(t, err, `client B: the finish reason "content_filter" is on its finish_reason_deny_list`)

	answer, err = do(down)
	assert.ErrorContains(t, err, "attempts failed; the last: client")
	assert.Assert(t, len(answer.Attempts) <= llm.MaxPlanSize)
}

func TestNotesOnARefusal(t *testing.T) {
	refusal := `data: {"model":"m","choices":[{"index":0,"delta":{"refusal":"No."},"finish_reason":"stop"}]}` + "\n\n"
	answer, err := newCaller(t, "").Do(t.Context(), newCall(t, chat("C", ""), serve(t, respond(200, refusal))))
	assert.NilError(t, err)
	assert.DeepEqual(t, answer.Notes, []string{`the reply has no text: BAML reads a refusal or a tool call as ""`, "the model refused: No."})
}

func TestLargeMediaIsNotCopied(t *testing.T) {
	const size = 3 << 20
	dir := t.TempDir()
	assert.NilError(t, os.WriteFile(filepath.Join(dir, "a.png"), make([]byte, size), 0o666))
	env := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if n, _ := io.Copy(io.Discard, r.Body); n > size*4/3 {
			answerOK(w, r)
		}
	})
	caller, call := newCaller(t, dir), newCall(t, chat("C", ""), env, prompt.Part{Media: &value.Media{Kind: value.Image, File: "a.png"}})
	var before, after runtime.MemStats
	for range 2 {
		runtime.ReadMemStats(&before)
		_, err := caller.Do(t.Context(), call)
		assert.NilError(t, err)
	}
	runtime.ReadMemStats(&after)
	assert.Assert(t, after.TotalAlloc-before.TotalAlloc < size/4)
}

func BenchmarkDo(b *testing.B) {
	for _, chunks := range []int{20, 1500} {
		b.Run(fmt.Sprint(chunks, " chunks"), func(b *testing.B) {
			const event = `data: {"id":"c","object":"chat.completion.chunk","created":1,"model":"m","choices":[{"index":0,"delta":{"content":"name\": \"part %d"},"finish_reason":null}]}` + "\n\n"
			var stream []byte
			for i := range chunks {
				stream = fmt.Appendf(stream, event, i)
			}
			stream = append(stream, "data: [DONE]\n\n"...)
			env := serve(b, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(stream) })
			caller, call := newCaller(b, ""), newCall(b, chat("C", ""), env)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := caller.Do(b.Context(), call); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
