package secret_test

import (
	"testing"

	"gotest.tools/v3/assert"

	"github.com/bamltest/bamltest/internal/secret"
)

func TestMask(t *testing.T) {
	var set secret.Set
	for _, s := range []string{"short", "sk-12345678", "sk-12345678-longer\n", `a/b+c "d"<e>`} {
		set.Add(s)
	}
	for text, want := range map[string]string{
		"a short word":                    "a short word",
		"sk-12345678 sk-12345678-longer.": "*** ***.",
		`a/b+c "d"<e>`:                    "***",
		`"a/b+c \"d\"<e>"`:                `"***"`,
		`"a\/b+c \"d\"<e>"`:               `"***"`,
		`"a/b+c \"d\"\u003ce\u003e"`:      `"***"`,
		"?k=a%2Fb%2Bc+%22d%22%3Ce%3E":     "?k=***",
	} {
		assert.Equal(t, set.Mask(text), want)
	}
}

func TestIsCredential(t *testing.T) {
	for _, name := range []string{"Authorization", "x-api-key", "OPENAI_API_KEY2", "apikey", "accessToken", "X-Amz-Signature", "sig", "Cookie", "Helicone-Auth", "GH_PAT"} {
		assert.Check(t, secret.IsCredential(name), name)
	}
	for _, name := range []string{"", "max_tokens", "keyword", "monkey", "Author", "api-version", "PATH", "anthropic-beta"} {
		assert.Check(t, !secret.IsCredential(name), name)
	}
}

func TestMaskURL(t *testing.T) {
	for address, want := range map[string]string{
		"https://host/models/claude@1?alt=sse":     "https://host/models/claude@1?alt=sse",
		"https://me:p@ss@host:1/a?key=k&v=1&sig=s": "https://***@host:1/a?key=***&v=1&sig=***",
		"no url %zz?token=t":                       "no url %zz?token=***",
		"data:text/plain,?key=k":                   "data:text/plain,?key=k",
	} {
		assert.Equal(t, secret.MaskURL(address), want)
	}
}
