// Package expect has matchers for a [bamltest.Result], as comparisons for gotest.tools/v3/assert:
//
//	assert.Assert(t, expect.Succeeded(r))
//	assert.Check(t, expect.Value(r, "items.0.price", 9.5))
//
// A matcher that fails shows the prompt, the reply and the value, with secrets masked.
package expect

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"gotest.tools/v3/assert/cmp"

	"github.com/bamltest/bamltest"
	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/value"
)

func that(r *bamltest.Result, holds bool, format string, args ...any) cmp.Comparison {
	return func() cmp.Result {
		if holds {
			return cmp.ResultSuccess
		}
		return cmp.ResultFailure(r.Explain(fmt.Sprintf(format, args...)))
	}
}

// Succeeded holds if there is a value and no @@assert is false: the status is Passed or NeedsReview.
func Succeeded(r *bamltest.Result) cmp.Comparison {
	return that(r, r.Err == nil, "%s did not succeed: its status is %s", r.Function, r.Status)
}

// Failed holds if an @@assert is false or there is no value: the status is Failed or Error.
func Failed(r *bamltest.Result) cmp.Comparison {
	return that(r, r.Err != nil, "%s did not fail: its status is %s", r.Function, r.Status)
}

// Status holds if the status is want.
func Status(r *bamltest.Result, want bamltest.Status) cmp.Comparison {
	return that(r, r.Status == want, "the status of %s is %s, want %s", r.Function, r.Status, want)
}

// Value holds if the value at a gjson path exists and has the JSON form of want. The path "" is the whole value.
// Go does not tell 3 from 3.0 in JSON, so they are equal here.
func Value[T any](r *bamltest.Result, path string, want T) cmp.Comparison {
	wanted, err := json.Marshal(want)
	if err != nil {
		return func() cmp.Result { return cmp.ResultFromError(err) }
	}
	got := r.Get(path)
	if !got.Exists() {
		return that(r, false, "there is no value at %q, want %s", path, wanted)
	}
	return that(r, reflect.DeepEqual(plain(got.Raw), plain(string(wanted))), "the value at %q is %s, want %s", path, got.Raw, wanted)
}

// plain returns a JSON document with keys sorted and whole floats as integers, without rounding large integers.
func plain(document string) value.Value {
	v, _ := value.ParseJSON(document) // both documents were written by encoders
	return value.Rewrite(v, func(v value.Value) value.Value {
		switch v := v.(type) {
		case value.Float:
			if v == value.Float(int64(v)) {
				return value.Int(v)
			}
		case *value.Map:
			sorted := value.NewMap(v.Len())
			for _, key := range slices.Sorted(v.Keys()) {
				item, _ := v.Get(key)
				sorted.Set(key, item)
			}
			return sorted
		}
		return v
	})
}

// CheckPassed holds if the test has a @@check of that name, and it was true.
func CheckPassed(r *bamltest.Result, name string) cmp.Comparison {
	passed, evaluated := r.Checks[name]
	if !evaluated {
		return that(r, false, "no check %q was evaluated%s", name, diag.Suggest(name, maps.Keys(r.Checks)))
	}
	return that(r, passed, "check %q is false", name)
}

// PromptContains holds if the text of the prompt's messages contains want.
func PromptContains(r *bamltest.Result, want string) cmp.Comparison {
	return that(r, strings.Contains(promptText(r), want), "the prompt does not contain %q", want)
}

// PromptMatches holds if the text of the prompt's messages matches a regular expression.
func PromptMatches(r *bamltest.Result, pattern string) cmp.Comparison {
	return matches(r, "prompt", promptText(r), pattern)
}

// ReplyContains holds if the model's text contains want.
func ReplyContains(r *bamltest.Result, want string) cmp.Comparison {
	return that(r, strings.Contains(r.Reply, want), "the reply does not contain %q", want)
}

// ReplyMatches holds if the model's text matches a regular expression.
func ReplyMatches(r *bamltest.Result, pattern string) cmp.Comparison {
	return matches(r, "reply", r.Reply, pattern)
}

// ErrorContains holds if the status is Failed or Error, for a reason that contains want.
func ErrorContains(r *bamltest.Result, want string) cmp.Comparison {
	return that(r, r.Err != nil && strings.Contains(r.Err.Error(), want), "there is no error that contains %q", want)
}

// ErrorMatches holds if the status is Failed or Error, for a reason that matches a regular expression.
func ErrorMatches(r *bamltest.Result, pattern string) cmp.Comparison {
	if r.Err == nil {
		return Failed(r)
	}
	return matches(r, "error", r.Err.Error(), pattern)
}

func matches(r *bamltest.Result, subject, text, pattern string) cmp.Comparison {
	matched, err := regexp.MatchString(pattern, text)
	if err != nil {
		return func() cmp.Result { return cmp.ResultFromError(err) }
	}
	return that(r, matched, "the %s does not match %q", subject, pattern)
}

func promptText(r *bamltest.Result) string {
	texts := make([]string, len(r.Prompt))
	for i, message := range r.Prompt {
		texts[i] = message.Text
	}
	return strings.Join(texts, "\n")
}
