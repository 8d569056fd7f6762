package llm_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	is "gotest.tools/v3/assert/cmp"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/llm"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/prompt"
	"github.com/bamltest/bamltest/internal/secret"
	"github.com/bamltest/bamltest/internal/value"
)

// withSecrets has a client of each kind, with a credential in each place that can hold one.
var withSecrets = map[string]string{
	"openai": `base_url env.URL;api_key env.KEY;headers {;"X-Team" env.TEAM;"X-Auth" "planted-header";};query_params {;token env.KEY;};` +
		`tools [{;authorization "planted-tool";label env.MCP_TOKEN;}]`,
	"azure-openai": `resource_name env.TEAM;deployment_id "d";api_version env.TEAM`,
	"anthropic":    `base_url env.URL`,
	"google-ai":    `base_url env.URL;api_key "planted-literal"`,
	"vertex-ai":    `location "global";credentials env.KEY`,
	"aws-bedrock":  `session_token env.KEY`,
}

func secretVariables(suffix string) variables {
	env := variables{"URL": "http://user:planted-password" + suffix + "@127.0.0.1:80" + suffix + "/v1", "TEAM": "team" + suffix, "AWS_REGION": "region" + suffix}
	for _, name := range []string{"KEY", "MCP_TOKEN", "ANTHROPIC_API_KEY", "AZURE_OPENAI_API_KEY"} {
		env[name] = "planted-" + name + suffix
	}
	return env
}

func identify(t *testing.T, dir, source string, env variables, parts ...prompt.Part) (request, endpoint string) {
	t.Helper()
	identities, err := newCaller(t, dir).Identify(newCall(t, source, env, parts...))
	assert.NilError(t, err)
	return string(value.JSON(identities[0].Request)), identities[0].Endpoint
}

func TestIdentityIgnoresTheMachine(t *testing.T) {
	for provider, options := range withSecrets {
		t.Run(provider, func(t *testing.T) {
			source := client("C", provider, `model "m";`+options)
			want, endpoint := identify(t, "", source, nil)
			assert.Equal(t, endpoint, "")
			for _, suffix := range []string{"1", "2"} {
				request, endpoint := identify(t, "", source, secretVariables(suffix))
				assert.Equal(t, request, want)
				assert.Assert(t, !strings.Contains(request+endpoint, "planted"), request+endpoint)
				assert.Equal(t, strings.HasPrefix(endpoint, "localhost/v1/"), strings.Contains(options, "env.URL"), endpoint)
			}
			other, _ := identify(t, "", client("C", provider, `model "other";`+options), nil)
			assert.Assert(t, other != want)
		})
	}
}

func TestIdentityFollowsWhatIsSent(t *testing.T) {
	seen := map[string]bool{}
	add := func(request, _ string) {
		assert.Assert(t, !seen[request], request)
		seen[request] = true
	}
	for _, options := range []string{
		"", "temperature 1", "temperature 1.0", "supports_streaming false", `prompt_cache_key "a"`, `prompt_cache_key "b"`,
		`headers {;beta "a";}`, `headers {;beta "b";}`, "headers {;beta env.A;}", `query_params {;beta "a";}`,
	} {
		add(identify(t, "", chat("C", options), nil))
	}
	for _, name := range []string{"a", "b"} {
		add(identify(t, "", chat("C", "user env.USER"), variables{"USER": name}))
		dir := t.TempDir()
		assert.NilError(t, os.WriteFile(filepath.Join(dir, "a.png"), []byte(name), 0o666))
		add(identify(t, dir, chat("C", ""), nil, prompt.Part{Media: &value.Media{Kind: value.Image, File: "a.png"}}))
		for _, kind := range []value.MediaKind{value.Image, value.Audio} { // one is sent, one would be fetched
			add(identify(t, "", chat("C", ""), nil, prompt.Part{Media: &value.Media{Kind: kind, URL: "http://127.0.0.1:1/" + name + "?sig=planted"}}))
		}
	}
	for request := range seen {
		assert.Assert(t, !strings.Contains(request, "planted") && !strings.Contains(request, "YQ=="), request)
	}
}

func TestIdentifyAndAcceptMembers(t *testing.T) {
	source := chat("A", "user env.NOBODY") + chat("B", `finish_reason_allow_list ["stop"]`) + client("C", "fallback", "strategy [A, B, A]")
	caller, call := newCaller(t, ""), newCall(t, source, nil)
	identities, err := caller.Identify(call)
	assert.NilError(t, err)
	assert.Equal(t, len(identities), 2)
	assert.ErrorContains(t, identities[0].Err, "client A: NOBODY is not set")
	assert.NilError(t, identities[1].Err)

	assert.NilError(t, caller.Accept(call, "A", "length"))
	err = caller.Accept(call, "B", "length")
	assert.Error(t, err, `client B: the finish reason "length" is not on its finish_reason_allow_list`)
}

func TestPreviewHasNoSecret(t *testing.T) {
	for provider, options := range withSecrets {
		preview, err := newCaller(t, "").Preview(t.Context(), newCall(t, client("C", provider, `model "m";`+options), secretVariables("1")))
		assert.NilError(t, err)
		shown := fmt.Sprint(preview.URL, preview.Headers, string(value.JSON(preview.Body)))
		assert.Assert(t, is.Contains(shown, secret.Masked))
		assert.Assert(t, !strings.Contains(shown, "planted"), shown)
	}
}

func TestDefaultURLs(t *testing.T) {
	for _, test := range [][3]string{
		{"openai", "", "https://api.openai.com/v1/chat/completions"},
		{"openai-responses", "", "https://api.openai.com/v1/responses"},
		{"ollama", "", "http://localhost:11434/v1/chat/completions"},
		{"openrouter", "", "https://openrouter.ai/api/v1/chat/completions"},
		{"azure-openai", `resource_name "r";deployment_id "d";api_version "1"`, "https://r.openai.azure.com/openai/deployments/d/chat/completions?api-version=1"},
		{"anthropic", "", "https://api.anthropic.com/v1/messages"},
		{"google-ai", "", "https://generativelanguage.googleapis.com/v1beta/models/m:streamGenerateContent?alt=sse"},
		{"vertex-ai", `location "global"`, "https://aiplatform.googleapis.com/v1/projects/p/locations/global/publishers/google/models/m:streamGenerateContent?alt=sse"},
		{"vertex-ai", `location "us-east5";anthropic_version "v"`, "https://us-east5-aiplatform.googleapis.com/v1/projects/p/locations/us-east5/publishers/anthropic/models/m:streamRawPredict"},
		{"aws-bedrock", `region "us-west-2"`, "https://bedrock-runtime.us-west-2.amazonaws.com/model/m/converse-stream"},
	} {
		call := newCall(t, client("C", test[0], `model "m";`+test[1]), variables{"GOOGLE_CLOUD_PROJECT": "p"})
		preview, err := newCaller(t, "").Preview(t.Context(), call)
		assert.NilError(t, err)
		assert.Equal(t, preview.URL, test[2])
	}
}

func TestShorthandsThatCannotWork(t *testing.T) {
	for _, provider := range []string{"openai-generic", "azure-openai", "vertex-ai", "fallback"} {
		call := newCall(t, "", nil)
		call.Client = &project.Client{Name: provider + "/m", Provider: provider}
		_, err := newCaller(t, "").Preview(t.Context(), call)
		assert.ErrorContains(t, err, "provider "+provider+" needs a")
	}
}

func TestCollectSecrets(t *testing.T) {
	source := client("A", "openai", withSecrets["openai"]) + "function F() -> string {\nclient \"anthropic/m\"\nprompt #\"Hi\"#\n}\n"
	p, err := project.LoadFiles(t.TempDir(), []*diag.File{{Path: "baml_src/a.baml", Text: source}})
	assert.NilError(t, err)
	env := secretVariables("1")
	maps.Copy(env, variables{"TEAM": "the-whole-team"})
	var secrets secret.Set
	llm.CollectSecrets(p, env.lookup, &secrets)
	assert.Equal(t, secrets.Mask("planted-KEY1 planted-header planted-tool planted-MCP_TOKEN1 planted-password1 planted-ANTHROPIC_API_KEY1 the-whole-team"),
		"*** *** *** *** *** *** the-whole-team")
}
