package e2e

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/assert/cmp"

	"github.com/bamltest/bamltest/internal/result"
)

// planted maps a place for a key to the key that is put there. Each is as long as an OpenAI project key.
type planted map[string]string

func (p planted) in(place string) string {
	if p[place] == "" {
		for i := range 4 {
			sum := sha256.Sum256(fmt.Append(nil, place, i))
			p[place] += base64.RawURLEncoding.EncodeToString(sum[:30])
		}
		p[place] = "sk" + p[place]
	}
	return p[place]
}

// absentFrom fails if ten characters in a row of any key are in text.
func (p planted) absentFrom(t *testing.T, where, text string) {
	t.Helper()
	const piece = 10
	pieces := map[string]string{}
	for place, key := range p {
		for i := range len(key) - piece + 1 {
			pieces[key[i:i+piece]] = place
		}
	}
	for i := range len(text) - piece + 1 {
		if place := pieces[text[i:i+piece]]; place != "" {
			t.Errorf("%s shows the key in %s: %s", where, place, text[max(0, i-200):min(len(text), i+100)])
			return
		}
	}
}

// keysSource has a client for each place that a key can be in, and a test for each way that it can come back.
func keysSource(keys planted, url string) string {
	const open = `model "m";base_url env.MOCK_URL;`
	clients := [][3]string{
		{"Option", "openai", open + "api_key env.OPTION_VALUE"},
		{"Default", "anthropic", strings.TrimSuffix(open, ";")},
		{"Literal", "google-ai", open + `api_key "` + keys.in("Literal") + `"`},
		{"Header", "openai-generic", open + `headers { "Authorization" "Bearer ` + keys.in("Header") + `" }`},
		{"Userinfo", "openai-generic", `model "m";base_url "` + strings.Replace(url, "://", "://user:"+keys.in("Userinfo")+"@", 1) + `"`},
		{"Query", "vertex-ai", open + `query_params { key "` + keys.in("Query") + `" }`},
		{"Code", "openai-generic", open + `query_params { code "` + keys.in("Code") + `" }`},
		{"AWS", "aws-bedrock", `model "m";region "us-west-2";endpoint_url env.MOCK_URL`},
		{"Signed", "openai-generic", strings.TrimSuffix(open, ";")},
		{"Argument", "openai-generic", strings.TrimSuffix(open, ";")},
	}
	var source strings.Builder
	for _, c := range clients {
		extra, kind := `""`, "string"
		switch c[0] {
		case "Signed":
			extra, kind = fmt.Sprintf(`{ url "%s/a.png?X-Amz-Signature=%s", media_type "image/png" }`, url, keys.in("Signed")), "image"
		case "Argument":
			extra = "env.SERVICE_TOKEN"
		}
		source.WriteString(clientSource(c[0], c[1], c[2]))
		for _, returns := range []string{"string", "int"} {
			fmt.Fprintf(&source, "function %[1]s_%[2]s(order: string, extra: %[3]s) -> %[2]s {\n  client %[1]s\n  prompt #\"{{ _.role('user') }}<%[1]s {{ order }}> {{ extra }}\"#\n}\n", c[0], returns, kind)
		}
		for name, test := range map[string][3]string{
			"Rejected":    {"string", "401 1", ""},
			"Broke":       {"string", "500 40", ""},
			"Reviewed":    {"string", "200 1", ""},
			"False":       {"string", "200 40", "@@assert({{ this == 'no' }})"},
			"Unevaluable": {"string", "200 1", "@@assert({{ this|int > 0 }})"},
			"Unparsed":    {"int", "200 -1", ""},
		} {
			fmt.Fprintf(&source, "test %s {\n  functions [%s_%s]\n  args {\n    order %q\n    extra %s\n  }\n  %s\n}\n", name, c[0], test[0], test[1], extra, test[2])
		}
	}
	return source.String()
}

// echoKeys answers <Place status times> with that key, so many times over that any clip cuts through one.
func echoKeys(t *testing.T, keys planted) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, order, _ := strings.Cut(string(body), "<")
		var place string
		var status, times int
		_, _ = fmt.Sscanf(order, "%s %d %d", &place, &status, &times)
		_, password, _ := r.BasicAuth()
		assert.Check(t, strings.Contains(fmt.Sprint(r.URL, r.Header, password, string(body)), keys[place]), "the key in %s was not sent", place)
		echo := strings.Repeat("echo "+keys[place]+" ", max(times, 2))
		if times > 0 {
			echo += fmt.Sprint(r.URL, r.Header)
		}
		if status != http.StatusOK {
			http.Error(w, `{"error":{"message":`+quoteBytes(echo)+`}}`, status)
			return
		}
		speak(w, r, echo)
	}
}

func TestNoKeyReachesAnyOutput(t *testing.T) {
	t.Parallel()
	s, keys := newSandbox(t), planted{}
	s.write(".env", fmt.Sprintf("ANTHROPIC_API_KEY=%s\nSERVICE_TOKEN=%s\n", keys.in("Default"), keys.in("Argument")))
	s.env = []string{
		"OPTION_VALUE=" + keys.in("Option"), "GITHUB_STEP_SUMMARY=summary.md", "AWS_EC2_METADATA_DISABLED=true",
		"AWS_ACCESS_KEY_ID=" + keys.in("AWS id"), "AWS_SECRET_ACCESS_KEY=" + keys.in("AWS secret"), "AWS_SESSION_TOKEN=" + keys.in("AWS"),
	}
	source := keysSource(keys, s.serve(echoKeys(t, keys)).URL)
	s.write("baml_src/main.baml", source)
	assert.NilError(t, goModule(s.dir))
	run := func(exitCode int, command string) string {
		t.Helper()
		words := strings.Fields(command)
		output := s.run(exitCode, words[0], words[1:]...).output()
		keys.absentFrom(t, command, output)
		return output
	}
	written := func() {
		t.Helper()
		all := s.filesIn(".")
		maps.DeleteFunc(all, func(name, _ string) bool { return name == ".env" || strings.HasPrefix(name, "baml_src/") })
		for name, content := range all {
			keys.absentFrom(t, name, content)
		}
	}

	assert.Check(t, cmp.Contains(run(1, "bamltest test --mode record --junit --html report.html --output-format github"), "echo ***"))
	written()
	run(0, "bamltest review --suggest")
	run(0, "bamltest approve")
	assert.Check(t, len(s.filesIn("baml_approvals")) > 0)
	run(1, "bamltest test --mode replay --verbose --output-format json --features display_all_warnings")
	for _, format := range []string{"prompt", "json", "curl"} {
		run(0, "bamltest render --format "+format)
	}
	p := s.start("bamltest", "check")
	assert.Check(t, p.exitCode() <= 1)
	keys.absentFrom(t, "check", p.output())

	s.write("baml_src/main.baml", strings.ReplaceAll(source, "{{ extra }}", "and {{ extra }}"))
	assert.Check(t, cmp.Contains(run(1, "bamltest test --mode replay"), "the request differs"))

	run(0, "bamltest generate")
	s.env = append(s.env, "BAMLTEST_VERBOSE=true")
	assert.Check(t, cmp.Contains(run(1, "go test -vet=off -v ./baml_tests"), "echo ***"))
	written()
}

func TestASourceLineShowsNoKey(t *testing.T) {
	t.Parallel()
	s, keys := newSandbox(t), planted{}
	for _, line := range []string{
		`api_key "KEY" oops`,
		`api_key "KEY`,
		`api_key: "KEY" ]`,
		`api_key = 'KEY' ]`,
		`api_key #"KEY"# ]`,
		`api_key KEY ]`,
		`api_key ["KEY"]`,
		`secret_access_key "KEY" }}} ]`,
		`headers { "Authorization" "Bearer KEY" ] }`,
		`headers { x-api-key "KEY", other "" "" }`,
		`base_url "http://user:KEY@localhost/v1" ]`,
		`base_url "http://localhost/v1?a=b&key=KEY" ]`,
	} {
		s.write("baml_src/main.baml", clientSource("Broken", "openai", `model "m";`+strings.Replace(line, "KEY", keys.in("the source"), 1)))
		for _, args := range [][]string{{"check"}, {"test", "--output-format", "json"}} {
			p := s.start("bamltest", args...)
			if p.exitCode() != result.ExitNoTests {
				assert.Check(t, cmp.Contains(p.output(), "baml_src/main.baml:"), line)
			}
			keys.absentFrom(t, line, p.output())
		}
	}
}
