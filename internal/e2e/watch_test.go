package e2e

import (
	"os"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

const watchedSource = `class Person {
  name string
}
function Name(reply: string) -> Person {
  client Echo
  prompt #"{{ reply }}"#
}
function IsShort(text: string) -> bool {
  client Echo
  prompt #"true"#
}
test Ada {
  functions [Name]
  args { reply #"{"name": "Ada"}"# }
  @@assert({{ this.name == "Ada" }})
}
test Judged {
  functions [Say]
  args { reply "ok" }
  @@assert({{ IsShort(text=this) }})
}
`

func TestWatchRerunsOnlyWhatAChangeAffects(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("baml_src/main.baml", watchedSource)
	s.write("baml_src/other.baml", sayTest("Other", "ok"))
	p := s.start("bamltest", "test", "--watch")
	cycles := 0
	// expect waits for the next status line. Requests that an earlier, silent cycle sent would show up here too.
	expect := func(status string, requests int64) {
		t.Helper()
		cycles++
		s.awaitOutput(p, "Watching for changes", cycles)
		lines := strings.Split(strings.TrimSpace(p.stdout.String()), "\n")
		assert.Assert(t, strings.Contains(lines[len(lines)-1], status), p.output())
		assert.Equal(t, s.provider.requests.Swap(0), requests, p.output())
	}
	// Editors save by renaming a new file over the old one.
	save := func(name, content string) {
		s.write("saving", content)
		assert.NilError(t, os.Rename(s.path("saving"), s.path(name)))
	}
	source := watchedSource
	edit := func(old, replacement string) {
		source = strings.Replace(source, old, replacement, 1)
		save("baml_src/main.baml", source)
	}
	expect("3 of 3 tests passed", 4)

	edit("class Person", "// A comment moves every line.\nclass Person")
	edit(`== "Ada"`, `== "Bob"`)
	expect("1 of 3 not passed: Name::Ada", 1)

	edit("name string", "name string?")
	expect("1 of 3 not passed", 1)

	edit("test Ada {", "test Ada")
	expect("Cannot run", 0)
	edit("test Ada", "test Ada {")
	expect("1 of 3 not passed", 0)

	edit(`#"true"#`, `#"false"#`)
	expect("2 of 3 not passed: Name::Ada, Say::Judged", 2)

	assert.NilError(t, os.MkdirAll(s.path("baml_src/new/deep"), 0o777))
	save("baml_src/new/deep/env.baml", "test FromEnv {\n  functions [Say]\n  args { reply env.WORD }\n  @@assert({{ this == \"ok\" }})\n}\n")
	expect("3 of 4 not passed", 0)
	save(".env", "WORD=ok\n")
	expect("2 of 4 not passed", 1)

	save("bamltest.toml", "include = \"::Other\"\n")
	expect("1 of 1 test passed", 0)
}

func TestWatchKeepsCoverageAndRepeatsNoReport(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("baml_src/main.baml", watchedSource)
	p := s.start("bamltest", "test", "--watch", "--coverage", "--output-format", "json", "-i", "Name::")
	s.awaitOutput(p, "Watching for changes", 1)
	save := func(name, content string) {
		s.write("saving", content)
		assert.NilError(t, os.Rename(s.path("saving"), s.path(name)))
	}

	// The tracefile is rewritten in every cycle, so its return shows that one has run.
	assert.NilError(t, os.Remove(s.path("lcov.info")))
	save("baml_src/main.baml", watchedSource)
	s.await(p, "a cycle", func() bool { _, err := os.Stat(s.path("lcov.info")); return err == nil })

	save("baml_src/main.baml", "// A comment moves every line.\n"+watchedSource)
	s.awaitOutput(p, "main.baml:9:10: no test ran function IsShort", 1)
	s.awaitOutput(p, "Watching for changes", 2)
	s.awaitOutput(p, `"exit_code"`, 2)
	assert.Equal(t, strings.Count(p.stdout.String(), `"exit_code"`), 2, p.output())
	assert.Equal(t, strings.Count(p.stderr.String(), "Not covered"), 2, p.output())
	assert.Assert(t, !strings.Contains(p.output(), "no assertion reads"), p.output())
	assert.Equal(t, s.provider.requests.Load(), int64(1))
}
