// Package differential compares bamltest with BAML itself on random schemas, prompts and damaged replies.
//
// Its tests are skipped unless BAMLTEST_BAML_NPM names a folder in which BAML's npm package is installed:
//
//	npm install --prefix /tmp/baml @boundaryml/baml@0.226.2
//	BAMLTEST_BAML_NPM=/tmp/baml go test ./internal/differential -v -count 1 -seed 7 -replies 20000
//
// A Node process holds BAML's runtime, which parses replies and builds requests without sending any.
// The same seed gives the same cases. A test logs its rate of agreement, and fails on each difference.
//
// JavaScript has only doubles, so numbers are compared as doubles: 1 equals 1.0, and an integer beyond 2^53 is rounded.
// Some random types carry constraints that BAML evaluates before that loss, and whose outcomes are compared:
// {{ this is float }} on unions, and {{ this is odd }} on numbers. The recordings of package reply compare numbers exactly.
package differential
