package llm_test

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"
	"gotest.tools/v3/assert"
	is "gotest.tools/v3/assert/cmp"
)

func TestVertexServiceAccount(t *testing.T) {
	const token = "planted-access-token"
	private, err := rsa.GenerateKey(rand.Reader, 1024)
	assert.NilError(t, err)
	var grants atomic.Int64
	env := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/token":
			grants.Add(1)
			jwt := strings.Split(r.FormValue("assertion"), ".")
			claims, _ := base64.RawURLEncoding.DecodeString(jwt[1])
			signature, _ := base64.RawURLEncoding.DecodeString(jwt[2])
			digest := sha256.Sum256([]byte(jwt[0] + "." + jwt[1]))
			assert.Check(t, rsa.VerifyPKCS1v15(&private.PublicKey, crypto.SHA256, digest[:], signature))
			assert.Check(t, is.Equal(gjson.GetBytes(claims, "[iss,scope]").Raw, `["tests@example.com","https://www.googleapis.com/auth/cloud-platform"]`))
			fmt.Fprintf(w, `{"access_token":%q,"token_type":"Bearer","expires_in":3600}`, token)
		case strings.Contains(r.URL.Path, "echo"):
			respond(500, r.Header.Get("Authorization"))(w, r)
		case r.Header.Get("Authorization") == "Bearer "+token:
			speak(w, r.URL.Path, true, `"ok"`, "")
		}
	})
	env["PEM"] = string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(private)}))
	env["TOKEN_URL"] = env["URL"] + "/token"
	env["JSON"] = fmt.Sprintf(`{"type":"service_account","client_email":"tests@example.com","private_key":%q,"token_uri":%q}`, env["PEM"], env["TOKEN_URL"])
	env["QUOTED"], env["DAMAGED"] = fmt.Sprintf("%q", env["JSON"]), env["JSON"][1:]
	env["GOOGLE_APPLICATION_CREDENTIALS"] = filepath.Join(t.TempDir(), "account.json")
	assert.NilError(t, os.WriteFile(env["GOOGLE_APPLICATION_CREDENTIALS"], []byte(env["JSON"]), 0o600))

	for _, options := range []string{
		"", "credentials env.JSON", "credentials_content env.QUOTED",
		`credentials {;client_email "tests@example.com";private_key env.PEM;token_uri env.TOKEN_URL;}`,
	} {
		grants.Store(0)
		caller, call := newCaller(t, ""), newCall(t, client("C", "vertex-ai", `model "m";base_url env.URL;`+options), env)
		for range 2 {
			_, err := caller.Do(t.Context(), call)
			assert.NilError(t, err, options)
		}
		assert.Equal(t, grants.Load(), int64(1))
	}
	_, err = newCaller(t, "").Do(t.Context(), newCall(t, client("C", "vertex-ai", `model "echo";base_url env.URL`), env))
	assert.Error(t, err, "client C: HTTP 500 Internal Server Error: Bearer ***")
	_, err = newCaller(t, "").Do(t.Context(), newCall(t, client("C", "vertex-ai", `model "m";base_url env.URL;credentials env.DAMAGED`), env))
	assert.ErrorContains(t, err, "client C: reading its Google credentials: ")
	assert.Assert(t, !strings.Contains(err.Error(), "PRIVATE KEY"))
}

func TestBedrockProfile(t *testing.T) {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	var signature string
	env := serve(t, func(w http.ResponseWriter, r *http.Request) {
		signature = r.Header.Get("Authorization")
		speak(w, r.URL.Path, true, `"ok"`, "")
	})
	dir := t.TempDir()
	env["AWS_PROFILE"], env["AWS_CONFIG_FILE"], env["AWS_SHARED_CREDENTIALS_FILE"] = "tests", filepath.Join(dir, "config"), filepath.Join(dir, "credentials")
	assert.NilError(t, os.WriteFile(env["AWS_CONFIG_FILE"], []byte("[profile tests]\nregion = eu-north-1\n"), 0o600))
	assert.NilError(t, os.WriteFile(env["AWS_SHARED_CREDENTIALS_FILE"], []byte("[tests]\naws_access_key_id = FAKEPROFILE\naws_secret_access_key = fake\n"), 0o600))
	for _, name := range []string{"AWS_REGION", "AWS_DEFAULT_REGION"} {
		t.Setenv(name, "")
	}
	_, err := newCaller(t, "").Do(t.Context(), newCall(t, client("C", "aws-bedrock", `model "m";endpoint_url env.URL`), env))
	assert.NilError(t, err)
	assert.Assert(t, is.Regexp(`Credential=FAKEPROFILE/\d+/eu-north-1/bedrock/`, signature))
}

func TestBedrockFaults(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"it is no AWS event stream: <h1>Sign in</h1>":                              respond(200, "<h1>Sign in</h1>"),
		"reading the stream: unexpected EOF":                                       respond(200, "\x00\x00\x01\x00"),
		"rejected the key in access_key_id: HTTP 403 Forbidden: Invalid token ***": respond(403, `{"message":"Invalid token `+key+`"}`),
	} {
		_, err := newCaller(t, "").Do(t.Context(), newCall(t, client("C", "aws-bedrock", `model "m";`+awsOptions), serve(t, handler)))
		assert.ErrorContains(t, err, want)
	}
}
