//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/assert/cmp"
)

// caps holds the command to 512 MiB of memory and 10 s of CPU time.
const caps = "ulimit -d 524288 && ulimit -t 10"

// A setup gives a sandbox an input that is past a limit.
type setup func(*sandbox)

func withFile(name string, content func() string) setup {
	return func(s *sandbox) { s.write(name, content()) }
}

// withHugeFile writes a sparse file of 8 GiB.
func withHugeFile(name string) setup {
	return func(s *sandbox) {
		s.write(name, "")
		assert.NilError(s.t, os.Truncate(s.path(name), 8<<30))
	}
}

// withFunction adds a test of a function with these declarations, result type and prompt.
func withFunction(declarations, returns, prompt string) setup {
	return func(s *sandbox) {
		s.write("baml_src/main.baml", fmt.Sprintf("%s\nfunction F() -> %s {\n  client Echo\n  prompt #\"%s\"#\n}\ntest T {\n  functions [F]\n  args {}\n}\n", declarations, returns, prompt))
	}
}

func withReply(declarations, returns, reply string) setup {
	return func(s *sandbox) {
		withFunction(declarations, returns, "go")(s)
		s.provider.answer.Store(&reply)
	}
}

func withEndlessBody(start, repeated string) setup {
	return func(s *sandbox) {
		s.serve(func(w http.ResponseWriter, _ *http.Request) {
			block := []byte(strings.Repeat(repeated, 1+(64<<10)/len(repeated)))
			for _, err := w.Write([]byte(start)); err == nil; {
				_, err = w.Write(block)
			}
		})
	}
}

func nested(open, inner, closer string, depth int) string {
	return strings.Repeat(open, depth) + inner + strings.Repeat(closer, depth)
}

// doubling declares types up to T60, each of which holds the one before it twice.
func doubling(first, format string) string {
	for i := range 60 {
		first += "\n" + fmt.Sprintf(format, i+1, i)
	}
	return first
}

func TestInputPastALimitIsRefused(t *testing.T) {
	t.Parallel()
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector needs more memory than the cap")
	}
	const rows = "baml_src/Say.Plain.csv"
	for _, input := range []struct {
		name     string
		setup    setup
		exitCode int
		want     string
	}{
		{"huge source", withHugeFile("baml_src/huge.baml"), 5, "huge.baml is larger than the limit of 64 MiB"},
		{"huge .env", withHugeFile(".env"), 5, "larger than the limit of 1 MiB"},
		{"huge settings", withHugeFile("bamltest.toml"), 5, "larger than the limit of 1 MiB"},
		{"nested settings", withFile("bamltest.toml", func() string { return "include = " + nested("[", "", "]", 400_000) }), 5, "bamltest.toml"},
		{"huge dataset", withHugeFile(rows), 1, "larger than the limit of 64 MiB"},
		{"too many rows", withFile(rows, func() string { return "reply\n" + strings.Repeat("a\n", 20_000_000) }), 1, "200000 rows"},
		{"too many columns", withFile(rows, func() string { return "reply" + strings.Repeat(",", 20_000_000) + "\na\n" }), 1, "4000000 fields"},
		{"nested row", withFile("baml_src/Say.Plain.jsonl", func() string { return `{"reply":` + nested("[", "", "]", 1_000_000) + "}" }), 1, "depth"},
		{"huge media", func(s *sandbox) {
			withHugeFile("baml_src/a.png")(s)
			s.write("baml_src/main.baml", "function F(a: image) -> int {\n  client Echo\n  prompt #\"{{ a }}\"#\n}\ntest T {\n  functions [F]\n  args { a { file \"a.png\" } }\n}\n")
		}, 1, "larger than the limit of 512 MiB"},
		{"huge recording", func(s *sandbox) {
			s.run(0, "bamltest", "test", "--mode", "record")
			for name := range s.filesIn("baml_recordings") {
				withHugeFile(name)(s)
			}
			s.env = []string{"BAMLTEST_MODE=replay"}
		}, 1, "larger than the limit of 256 MiB"},
		{"nested type", withFunction("", nested("(", "int", ")", 100_000), "go"), 5, "200"},
		{"nested argument", withFile("baml_src/main.baml", func() string {
			return "test T {\n  functions [Say]\n  args { reply " + nested("[", "", "]", 100_000) + " }\n}\n"
		}), 5, "200"},
		{"doubling aliases", withFunction(doubling("type T0 = int", "type T%d = T%[2]d[] | map<string, T%[2]d>"), "T60", "go"), 5, "main.baml"},
		{"doubling classes", withFunction(doubling("class T0 {\n a int\n}", "class T%d {\n a T%[2]d\n b T%[2]d\n}"), "T60", "{{ ctx.output_format }}"), 1, "limit of 8 MiB"},
		{"nested template", withFunction("", "int", "{{ "+nested("(", "1", ")", 100_000)+" }}"), 5, "150"},
		{"recursive template string", withFunction(`template_string Again() #"{{ Again() }}{{ Again() }}"#`, "int", "{{ Again() }}"), 1, "200"},
		{"huge range", withFunction("", "int", "{% for i in range(10**9) %}x{% endfor %}"), 1, "100000"},
		{"nested loops", withFunction("", "int", nested("{% for i in range(99999) %}", "", "{% endfor %}", 3)), 1, "steps"},
		{"huge prompt", withFunction("", "int", "{% for i in range(99999) %}{{ 'x' * 99999 }}{% endfor %}"), 1, "64 MiB"},
		{"open brackets", withReply("", "int[]", strings.Repeat("[", 100_000)), 1, "1000"},
		{"recursive unions", withReply("class A {\n next A | B | C | int\n a int\n}\nclass B {\n next A | B | C | int\n b int\n}\nclass C {\n next A | B | C | int\n c int\n}",
			"A | B | C", nested(`{"next":`, "1", "}", 900)), 1, "F::T"},
		{"endless text", withEndlessBody("", `data: {"model":"m","choices":[{"index":0,"delta":{"content":"`+strings.Repeat("a", 4000)+"\"}}]}\n\n"), 1, "limit of 32 MiB"},
		{"endless event", withEndlessBody("data: ", "a"), 1, "limit of 32 MiB"},
		{"endless comments", withEndlessBody("", ":"+strings.Repeat(" ", 4000)+"\n"), 1, "limit of 256 MiB"},
	} {
		t.Run(input.name, func(t *testing.T) {
			s := newSandbox(t)
			s.write("baml_src/plain.baml", sayTest("Plain", "ok"))
			input.setup(s)
			p := s.start("/bin/sh", "-c", caps+` && exec "$0" test`, filepath.Join(binDir, "bamltest"))
			exitCode, output := p.exitCode(), p.output()
			assert.Assert(t, len(output) < 16<<10, "%d bytes of output: %.2000s", len(output), output)
			assert.Equal(t, exitCode, input.exitCode, output)
			assert.Check(t, cmp.Contains(output, input.want))
		})
	}
}
