// Package bamltest runs BAML test blocks as Go tests, and calls BAML functions from ordinary ones.
//
// The command bamltest generate writes a Go test for each test block. Nothing more is needed to run them:
//
//	go generate ./... && go test ./...
//
// [Call] runs any function or test from a test of your own, against the model or against scripted replies:
//
//	func TestNameIsFound(t *testing.T) {
//		r := bamltest.Call(t, "ExtractResume", bamltest.Options{
//			Args:    map[string]any{"resume": "Ada Lovelace, analyst"},
//			Replies: []bamltest.Reply{{Text: `{"name": "Ada Lovelace"}`}},
//		})
//		assert.Assert(t, expect.Value(r, "name", "Ada Lovelace"))
//	}
//
// [After] and [Route] hook Go code into the generated tests. [Declare], [Open], [Run] and [NoTests] are for
// generated code.
//
// Settings come from BAMLTEST_<NAME> variables and from bamltest.toml beside baml_src, and keys from the
// environment or the .env file beside baml_src. The package defines no flag and changes no variable.
// A test binary that has run a BAML test is never served from Go's test cache.
package bamltest
