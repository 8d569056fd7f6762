package llm_test

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aws/smithy-go/eventstream"
	"github.com/tidwall/gjson"
	"golang.org/x/tools/txtar"
	"gotest.tools/v3/assert"

	"github.com/bamltest/bamltest/internal/files"
	"github.com/bamltest/bamltest/internal/llm"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/prompt"
	"github.com/bamltest/bamltest/internal/reply"
	"github.com/bamltest/bamltest/internal/value"
)

// TestCases replays testdata/*.txtar. Each is a project and, in runs.jsonl, a run a line: the scripted replies,
// and the requests and the value that baml-cli 0.226.2 made of them. "instead" is where we differ on purpose.
func TestCases(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	assert.NilError(t, err)
	assert.Assert(t, len(paths) > 0)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			assert.NilError(t, err)
			scripted := &scriptedProvider{}
			server := httptest.NewServer(scripted)
			defer server.Close()
			root, runs := t.TempDir(), ""
			for _, file := range archive.Files {
				name, encoded := strings.CutSuffix(file.Name, ".b64")
				data := bytes.ReplaceAll(file.Data, []byte("@MOCK@"), []byte(server.URL))
				if encoded {
					data, err = base64.StdEncoding.AppendDecode(nil, data)
					assert.NilError(t, err)
				}
				if name == "runs.jsonl" {
					runs = string(data)
				}
				assert.NilError(t, files.Write(filepath.Join(root, name), data))
			}
			p, err := project.Load(filepath.Join(root, "baml_src"))
			assert.NilError(t, err)
			for line := range strings.Lines(runs) {
				*scripted = scriptedProvider{run: gjson.Parse(line)}
				t.Run(scripted.run.Get("name").Str, func(t *testing.T) { checkRun(t, p, scripted, server.URL) })
			}
		})
	}
}

func checkRun(t *testing.T, p *project.Project, scripted *scriptedProvider, address string) {
	run, env := scripted.run, variables{"MOCK_URL": address}
	for name, v := range run.Get("env").ForEach {
		env[name.Str] = v.Str
	}
	function, name, _ := strings.Cut(run.Get("test").Str, "::")
	test := p.Test(function, name)
	in := prompt.Input{Project: p, Function: test.Function, Schema: test.Schema, Test: test, Env: env.lookup}
	args, err := prompt.Arguments(in)
	assert.NilError(t, err)
	render := func(c prompt.Client) ([]prompt.Message, error) { return prompt.Render(in, args, c) }
	answer, err := newCaller(t, p.Dir).Do(t.Context(), llm.Call{Client: test.Function.Client, Env: env.lookup, Render: render})
	var parsed value.Value
	if err == nil {
		parsed, _, err = reply.Parse(test.Schema, test.Function.Result, answer.Text)
	}
	if cmp.Or(run.Get("instead.outcome").Str, run.Get("want.outcome").Str) == "error" {
		assert.Assert(t, err != nil, "got %q", answer.Text)
	} else {
		assert.NilError(t, err)
		assert.Equal(t, sorted(string(value.JSON(parsed))), sorted(run.Get("want.value").Raw))
	}
	// Go's server trims the space after an empty key; TestEmptyKey looks for it.
	want := strings.ReplaceAll(run.Get("want.requests").Raw, `"Bearer "`, `"Bearer"`)
	assert.Equal(t, sorted("["+strings.Join(scripted.requests, ",")+"]"), sorted(want))
}

// sorted returns JSON with sorted keys and uniform escapes. 1 and 1.0 still differ.
func sorted(document string) string {
	decoder := json.NewDecoder(strings.NewReader(document))
	decoder.UseNumber()
	var v any
	if err := decoder.Decode(&v); err != nil {
		return err.Error() + ": " + document
	}
	encoded, _ := json.Marshal(v)
	return string(encoded)
}

// A scriptedProvider gives a run's replies, one request at a time, and keeps the requests.
type scriptedProvider struct {
	run      gjson.Result
	requests []string
}

var (
	incidentalHeader = regexp.MustCompile(`^(content-length|accept.*|user-agent|x-amz-.*)$`)
	awsSignature     = regexp.MustCompile(`Credential=(\w+)/\d+/([^,]+).*`)
)

func (s *scriptedProvider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet {
		data, _ := base64.StdEncoding.DecodeString(s.run.Get("serve").Map()[r.URL.Path].Get("base64").Str)
		_, _ = w.Write(data)
		return
	}
	body, headers := readBody(r), map[string]string{}
	for name, values := range r.Header {
		if name = strings.ToLower(name); !incidentalHeader.MatchString(name) {
			headers[name], _, _ = strings.Cut(awsSignature.ReplaceAllString(values[0], "$1 $2"), "; boundary")
		}
	}
	encodedHeaders, _ := json.Marshal(headers)
	s.requests = append(s.requests, fmt.Sprintf(`{"path":%q,"headers":%s,"body":%s}`, r.RequestURI, encodedHeaders, body))

	replies := s.run.Get("replies").Array()
	next := replies[min(len(s.requests), len(replies))-1]
	if raw := next.Get("body"); next.IsObject() && raw.Exists() {
		for name, v := range next.Get("headers").ForEach {
			w.Header().Set(name.Str, v.Str)
		}
		w.WriteHeader(int(next.Get("status").Int()))
		fmt.Fprint(w, raw.Str)
		return
	}
	text, finish := next.Raw, ""
	if next.IsObject() {
		text, finish = next.Get("text").Raw, next.Get("finish").Str
	}
	speak(w, r.URL.Path, gjson.Get(body, "stream").Bool() || strings.Contains(r.URL.Path, "stream"), text, finish)
}

// readBody returns a body as JSON, and a form as an object of its fields.
func readBody(r *http.Request) string {
	form, err := r.MultipartReader()
	if err != nil {
		body, _ := io.ReadAll(r.Body)
		return string(body)
	}
	fields := &value.Map{}
	for part, err := form.NextPart(); err == nil; part, err = form.NextPart() {
		data, _ := io.ReadAll(part)
		mediaType, _, _ := mime.ParseMediaType(part.Header.Get("Content-Type"))
		if fields.Set(part.FormName(), value.String(data)); part.FileName() != "" {
			fields.Set(part.FormName(), value.NewMap(3).Set("filename", value.String(part.FileName())).
				Set("content_type", value.String(mediaType)).Set("base64", value.String(base64.StdEncoding.EncodeToString(data))))
		}
	}
	return string(value.JSON(fields))
}

// dialects are tried in order. Each reply has 11 tokens in and 7 out.
var dialects = []struct {
	path, stop, whole string
	events            []string
}{
	{"/converse", "end_turn", `{"output":{"message":{"content":[{"text":TEXT}]}},"stopReason":"STOP","usage":{"inputTokens":11,"outputTokens":7}}`,
		[]string{`{"delta":{"text":TEXT}}`, `{"stopReason":"STOP"}`, `{"usage":{"inputTokens":8,"cacheReadInputTokens":3,"outputTokens":7}}`}},
	{"enerateContent", "STOP", geminiReply, []string{geminiReply}},
	{"/messages", "end_turn", anthropicReply, anthropicEvents},
	{"awPredict", "end_turn", anthropicReply, anthropicEvents},
	{"/responses", "completed", responsesReply, []string{
		`{"type":"response.output_text.delta","item_id":"i","output_index":0,"content_index":0,"sequence_number":0,"delta":TEXT}`,
		`{"type":"response.STOP","sequence_number":1,"response":` + responsesReply + `}`,
	}},
	{"/transcriptions", "", `{"text":TEXT,"usage":{"input_tokens":11,"output_tokens":7}}`,
		[]string{`{"type":"transcript.text.done","text":TEXT,"usage":{"input_tokens":11,"output_tokens":7}}`}},
	{"", "stop", `{"model":"m","choices":[{"index":0,"message":{"role":"assistant","content":TEXT},"finish_reason":"STOP"}],"usage":{"prompt_tokens":11,"completion_tokens":7,"total_tokens":18}}`,
		[]string{`{"model":"m","choices":[{"index":0,"delta":{"content":TEXT},"finish_reason":"STOP"}]}`, `{"model":"m","choices":[],"usage":{"prompt_tokens":11,"completion_tokens":7,"total_tokens":18}}`, "[DONE]"}},
}

const (
	geminiReply    = `{"candidates":[{"content":{"parts":[{"text":TEXT}]},"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":11,"candidatesTokenCount":5,"thoughtsTokenCount":2}}`
	anthropicReply = `{"id":"i","type":"message","role":"assistant","model":"m","content":[{"type":"text","text":TEXT}],"stop_reason":"STOP","usage":{"input_tokens":8,"cache_read_input_tokens":3,"output_tokens":7}}`
	responsesReply = `{"id":"r","object":"response","model":"m","status":"STOP","output":[{"type":"message","content":[{"type":"output_text","text":TEXT}]}],"usage":{"input_tokens":11,"output_tokens":7,"total_tokens":18}}`
)

var anthropicEvents = []string{
	`{"type":"message_start","message":{"usage":{"input_tokens":11,"output_tokens":1}}}`,
	`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":TEXT}}`,
	`{"type":"message_delta","delta":{"stop_reason":"STOP"},"usage":{"output_tokens":7}}`,
	`{"type":"message_stop"}`,
}

// speak answers in the dialect of path. The text is a JSON string.
func speak(w io.Writer, path string, stream bool, text, finish string) {
	for _, d := range dialects {
		if !strings.Contains(path, d.path) {
			continue
		}
		fill := strings.NewReplacer("TEXT", text, "STOP", cmp.Or(finish, d.stop)).Replace
		if !stream {
			fmt.Fprint(w, fill(d.whole))
			return
		}
		for _, event := range d.events {
			if d.path == "/converse" {
				_ = eventstream.NewEncoder().Encode(w, eventstream.Message{Payload: []byte(fill(event))})
			} else {
				fmt.Fprintf(w, "data: %s\n\n", fill(event))
			}
		}
		return
	}
}
