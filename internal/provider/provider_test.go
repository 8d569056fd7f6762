package provider_test

import (
	"flag"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"
	"pgregory.net/rapid"

	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/provider"
	"github.com/bamltest/bamltest/internal/syntax"
	"github.com/bamltest/bamltest/internal/value"
)

// Each dialect's requests and replies are tested through package llm, against baml-cli's recordings.

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	m.Run()
}

func model(name, stream string) *provider.Model {
	options := []syntax.Entry{{Key: "supports_streaming", Value: &syntax.Value{Kind: syntax.BoolValue, Text: stream}}}
	return provider.Resolve(&project.Client{Provider: name, Options: options}, func(string) (string, bool) { return "", false }, provider.Live)
}

func TestStreamReadsTheSameHoweverItArrives(t *testing.T) {
	chat := model("openai", "true")
	rapid.Check(t, func(t *rapid.T) {
		end := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "end")
		var stream, want string
		for _, text := range rapid.SliceOfN(rapid.String(), 1, 8).Draw(t, "texts") {
			gap := rapid.SampledFrom([]string{"", " ", end + "data: "}).Draw(t, "gap")
			stream += rapid.SampledFrom([]string{"", ": ping" + end + end, "event: chunk" + end}).Draw(t, "noise")
			stream += `data:{"model":"m",` + gap + `"choices":[{"index":0,"delta":{"content":` + string(value.JSON(value.String(text))) + "}}]}" + end + end
			want += text
		}
		read := func(stream string) (*provider.Reply, error) {
			var packets []io.Reader
			for stream != "" {
				size := rapid.IntRange(1, len(stream)).Draw(t, "size")
				packets, stream = append(packets, strings.NewReader(stream[:size])), stream[size:]
			}
			return chat.Read(io.MultiReader(packets...), nil, func() {})
		}
		stream += "data: [DONE]" + end + end
		reply, err := read(stream)
		assert.NilError(t, err)
		assert.Equal(t, reply.Text, want)
		_, err = read(stream[:rapid.IntRange(0, len(stream)-len(end)).Draw(t, "cut")])
		assert.Assert(t, err != nil)
	})
}

func FuzzRead(f *testing.F) {
	var models []*provider.Model
	for _, name := range []string{"openai", "openai-responses", "openai-transcriptions", "anthropic", "google-ai", "vertex-ai", "aws-bedrock"} {
		models = append(models, model(name, "true"), model(name, "false"))
	}
	f.Add(`{"model":"m","choices":[{"index":0,"delta":{"content":"a"},"message":{"role":"assistant","content":"a"},"finish_reason":"stop"}]}`)
	f.Add(`{"candidates":[{"content":{"parts":[{"text":"a"}]},"finishReason":"STOP"}]}`)
	f.Add(`{"type":"response.completed","content":[{"type":"text"}],"output":[{"type":"function_call"}],"error":{"details":[{"retryDelay":"1s"}]}}`)
	f.Fuzz(func(t *testing.T, event string) {
		for _, m := range models {
			body := event
			if m.Streams() {
				body = "data: " + event + "\n\ndata: " + event + "\n\n"
			}
			reply, err := m.Read(strings.NewReader(body), nil, func() {})
			assert.Assert(t, (reply == nil) != (err == nil))
		}
		assert.Assert(t, provider.RetryAfter(http.Header{"Retry-After": {event}}, event, time.Now()) >= 0)
	})
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2027, 1, 2, 3, 4, 0, 0, time.UTC)
	for response, want := range map[string]time.Duration{
		"":                                 0,
		"retry-after=soon":                 0,
		"retry-after=1.5":                  1500 * time.Millisecond,
		"retry-after=9;retry-after-ms=250": 250 * time.Millisecond,
		"retry-after=Sat, 02 Jan 2027 03:04:07 GMT": 7 * time.Second,
		"x-ratelimit-remaining-tokens=0;x-ratelimit-reset-tokens=1m2s;x-ratelimit-remaining-requests=5;x-ratelimit-reset-requests=9m": 62 * time.Second,
		"anthropic-ratelimit-requests-remaining=0;anthropic-ratelimit-requests-reset=2027-01-02T03:04:30Z":                            30 * time.Second,
		"x-ratelimit-remaining=0;x-ratelimit-reset=1798859045000":                                                                     5 * time.Second,
		`{"error":{"details":[{"@type":"QuotaFailure"},{"retryDelay":"21s"}]}}`:                                                       21 * time.Second,
	} {
		header := http.Header{}
		for line := range strings.SplitSeq(response, ";") {
			name, text, _ := strings.Cut(line, "=")
			header.Set(name, text)
		}
		assert.Equal(t, provider.RetryAfter(header, response, now), want, response)
	}
}

func TestClassify(t *testing.T) {
	for _, test := range []struct {
		status int
		body   string
		want   provider.Cause
	}{
		{429, `{"message":"You exceeded your current quota, please check your plan and billing details.","quotaId":"RequestsPerMinute"}`, provider.Throttled},
		{429, `{"quotaId":"GenerateRequestsPerDayPerProjectPerModel"}`, provider.NoQuota},
		{429, `Request too large for gpt-4o on tokens per min`, provider.OtherCause},
		{529, `Overloaded`, provider.Throttled},
		{402, ``, provider.NoQuota},
		{400, `Your credit balance is too low`, provider.NoQuota},
		{400, `{"reason":"API_KEY_INVALID"}`, provider.BadKey},
		{403, `The security token included in the request is invalid.`, provider.BadKey},
		{403, `This model requires moderation, and your tokens were flagged.`, provider.OtherCause},
		{503, ``, provider.OtherCause},
	} {
		assert.Equal(t, provider.Classify(test.status, nil, test.body), test.want, test.body)
	}
}
