//go:build linux

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"gotest.tools/v3/assert"
)

// These benchmarks time whole processes, and report ratios of medians within one run. docs/performance.md has the command.

const benchFunction = `enum Stage# {
  Applied
  Interviewed @description("met at least once")
  Hired
}
class Job# {
  company string
  years float?
}
class Candidate# {
  name string
  stage Stage#
  jobs Job#[]
}
function Screen#(letter: string, skills: string[]) -> Candidate# {
  client Echo
  prompt @"
    Screen this application for role #. {% if skills %}We want {{ skills|join(", ") }}.{% endif %}
    {{ ctx.output_format }}
    {{ _.role("user") }}
    {{ letter }}
  "@
}
`

const benchTest = `test Letter%d {
  functions [Screen%d]
  args {
    letter "Dear team, I am applicant %[1]d, and I worked at Babbage & Co. for four years."
    skills ["analysis", "punched cards"]
  }
  @@check(employed, {{ this.jobs|length > 0 }})
  @@assert({{ this.name == "Ada" and this.stage != "Hired" }})
}
`

const benchReply = "```json\n{name: \"Ada\", \"stage\": \"applied\", \"jobs\": [{\"company\": \"Babbage & Co.\", \"years\": \"4\"},]}\n```"

// benchSandbox holds that many tests, 20 for each function.
func benchSandbox(b *testing.B, tests int) *sandbox {
	s := newSandbox(b)
	s.provider.answer.Store(new(benchReply))
	s.env = []string{"BAML_LOG=off", "HOME=" + s.dir}
	for f := range tests / 20 {
		var source strings.Builder
		source.WriteString(strings.NewReplacer("#", fmt.Sprint(f), `@"`, `#"`, `"@`, `"#`).Replace(benchFunction))
		for t := range 20 {
			fmt.Fprintf(&source, benchTest, t, f)
		}
		s.write(fmt.Sprintf("baml_src/screen%d.baml", f), source.String())
	}
	return s
}

// A cost is what one process took, in milliseconds and megabytes.
type cost struct{ wall, cpu, peak float64 }

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// measure runs a command that must exit 0. Linux starts a child's peak memory at its parent's,
// so the command runs under time(1), which is small.
func (s *sandbox) measure(command string) cost {
	command = strings.Replace(command, "bamltest", filepath.Join(binDir, "bamltest"), 1)
	started := time.Now()
	p := s.run(0, "/bin/sh", "-c", "exec /usr/bin/time -f %M -o .peak "+command+" >.output")
	wall, usage := time.Since(started), p.ProcessState.SysUsage().(*syscall.Rusage)
	kilobytes, err := os.ReadFile(s.path(".peak"))
	assert.NilError(s.t, err)
	var peak float64
	_, err = fmt.Sscan(string(kilobytes), &peak)
	assert.NilError(s.t, err)
	return cost{milliseconds(wall), milliseconds(time.Duration(usage.Utime.Nano() + usage.Stime.Nano())), peak / 1024}
}

// medians runs the jobs in turn, once an iteration, and returns each one's run with the median wall time.
func medians(b *testing.B, jobs ...func() cost) []cost {
	runs := make([][]cost, len(jobs))
	for b.Loop() {
		for i, job := range jobs {
			runs[i] = append(runs[i], job())
		}
	}
	b.ReportMetric(0, "ns/op")
	middle := make([]cost, len(jobs))
	for i, costs := range runs {
		slices.SortFunc(costs, func(x, y cost) int { return int(1000 * (x.wall - y.wall)) })
		middle[i] = costs[len(costs)/2]
	}
	return middle
}

func (s *sandbox) job(command string) func() cost { return func() cost { return s.measure(command) } }

func bamlCLI(b *testing.B) string {
	folder := os.Getenv("BAMLTEST_BAML_NPM")
	if folder == "" {
		b.Skip("BAMLTEST_BAML_NPM does not name a folder with @boundaryml/baml installed")
	}
	return filepath.Join(folder, "node_modules", ".bin", "baml-cli") + " test --from baml_src"
}

// BenchmarkInterfaces reports how many times faster than baml-cli each way to run a generated package is.
func BenchmarkInterfaces(b *testing.B) {
	for _, tests := range []int{20, 1000} {
		b.Run(fmt.Sprint(tests), func(b *testing.B) {
			peer, plain, hooked := bamlCLI(b), benchSandbox(b, tests), benchSandbox(b, tests)
			hooked.write("baml_tests/hooks_test.go", emptyHook)
			for _, s := range []*sandbox{plain, hooked} {
				assert.NilError(b, goModule(s.dir))
				s.run(0, "bamltest", "generate")
				s.run(0, "go", "generate", "./...")
				s.run(0, "go", "test", "./...")
				s.run(0, "bamltest", "test", "--mode", "record")
			}
			costs := medians(b, plain.job(peer), plain.job("go test ./..."), plain.job("bamltest test"),
				hooked.job("bamltest test"), plain.job("bamltest test --mode replay"), plain.job("go generate ./..."))
			b.ReportMetric(costs[0].wall, "baml-cli-ms")
			for i, name := range []string{"go-test", "command", "hooked", "replay"} {
				b.ReportMetric(costs[0].wall/costs[i+1].wall, name+"-x")
			}
			b.ReportMetric(costs[5].wall, "go-generate-ms")
		})
	}
}

// BenchmarkGenerate reports the time to generate 10,000 tests, over the time to list them.
func BenchmarkGenerate(b *testing.B) {
	s := benchSandbox(b, 10_000)
	fresh := func() cost {
		assert.NilError(b, os.RemoveAll(s.path("baml_tests")))
		return s.measure("bamltest generate")
	}
	costs := medians(b, s.job("bamltest test --list"), fresh, s.job("bamltest generate"))
	b.ReportMetric(costs[0].wall, "list-ms")
	b.ReportMetric(costs[1].wall/costs[0].wall, "fresh-x")
	b.ReportMetric(costs[2].wall/costs[0].wall, "unchanged-x")
}

// BenchmarkColdBuild reports what the helper adds to the first build of a test that imports only net/http.
func BenchmarkColdBuild(b *testing.B) {
	s := benchSandbox(b, 20)
	assert.NilError(b, goModule(s.dir))
	s.run(0, "bamltest", "generate")
	s.write("bare/bare_test.go", "package bare\n\nimport (\n\t\"net/http\"\n\t\"testing\"\n)\n\nfunc TestGet(t *testing.T) { t.Log(http.Get(\"\")) }\n")
	cold := func(folder string) func() cost {
		return func() cost { return s.measure("env GOCACHE=" + b.TempDir() + " go test -c -o .built ./" + folder) }
	}
	costs := medians(b, cold("bare"), cold("baml_tests"))
	b.ReportMetric(costs[0].wall, "bare-ms")
	b.ReportMetric(100*(costs[1].wall/costs[0].wall-1), "added-wall-%")
	b.ReportMetric(100*(costs[1].cpu/costs[0].cpu-1), "added-cpu-%")
}

// withRows gives the sandbox's first test a dataset.
func (s *sandbox) withRows(rows int) *sandbox {
	var csv strings.Builder
	csv.WriteString("id,letter\n")
	for i := range rows {
		fmt.Fprintf(&csv, "r%d,\"Dear team, I am applicant %d.\"\n", i, i)
	}
	s.write("baml_src/Screen0.Letter0.csv", csv.String())
	return s
}

func reportGrowth(b *testing.B, small, large cost) {
	b.ReportMetric(small.wall, "1k-ms")
	b.ReportMetric(large.wall/small.wall, "time-x")
	b.ReportMetric(large.peak/small.peak, "memory-x")
}

// BenchmarkGrowth reports what 10,000 replayed tests cost over 1,000.
func BenchmarkGrowth(b *testing.B) {
	small, large := benchSandbox(b, 1000), benchSandbox(b, 10_000)
	for _, s := range []*sandbox{small, large} {
		s.run(0, "bamltest", "test", "--mode", "record")
		s.write("bamltest.toml", `mode = "replay"`)
		for _, shard := range []string{"1", "2"} {
			s.write(shard+".json", s.run(0, "bamltest", "test", "--shard", shard+"/2", "--output-format", "json").stdout.String())
		}
	}
	for _, job := range [][2]string{
		{"replay", "test"}, {"check", "check"}, {"coverage", "test -c"}, {"json", "test --output-format json"},
		{"github", "test --output-format github"}, {"junit", "test --junit"}, {"html", "test --html page.html"},
		{"merge", "merge 1.json 2.json"},
	} {
		b.Run(job[0], func(b *testing.B) {
			costs := medians(b, small.job("bamltest "+job[1]), large.job("bamltest "+job[1]))
			reportGrowth(b, costs[0], costs[1])
		})
	}
	b.Run("watch", func(b *testing.B) {
		small.t, large.t = b, b
		costs := medians(b, small.saveWhileWatching(), large.saveWhileWatching())
		reportGrowth(b, costs[0], costs[1])
	})
	b.Run("dataset", func(b *testing.B) {
		const command = "bamltest test -i ::Letter0"
		costs := medians(b, benchSandbox(b, 20).withRows(1000).job(command), benchSandbox(b, 20).withRows(10_000).job(command))
		reportGrowth(b, costs[0], costs[1])
	})
}

// saveWhileWatching returns a job that edits an assertion, and takes from the save until the result is shown.
func (s *sandbox) saveWhileWatching() func() cost {
	p := s.start("bamltest", "test", "--watch")
	s.awaitOutput(p, "Watching for changes", 1)
	return func() cost {
		p.stdout.reset()
		started := time.Now()
		assert.NilError(s.t, replaceIn(s.path("baml_src/screen0.baml"), "@@assert({{ ", "@@assert({{ true and "))
		s.awaitOutput(p, "Watching for changes", 1)
		wall := time.Since(started)
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
		assert.NilError(s.t, err)
		_, kilobytes, _ := strings.Cut(string(status), "VmHWM:")
		var peak float64
		_, err = fmt.Sscan(kilobytes, &peak)
		assert.NilError(s.t, err)
		return cost{wall: milliseconds(wall), peak: peak / 1024}
	}
}

func (b *lockedBuffer) reset() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.buffer.Reset()
}

// BenchmarkEvals reports 10,000 rows on 3 clients against a bare HTTP client that sends as many requests.
func BenchmarkEvals(b *testing.B) {
	s := benchSandbox(b, 20).withRows(10_000)
	client, _, _ := strings.Cut(echoSource, "function")
	s.write("baml_src/more.baml", strings.Replace(client, "Echo", "Two", 1)+strings.Replace(client, "Echo", "Three", 1))
	bare := func() cost {
		started, transport := time.Now(), &http.Transport{MaxIdleConnsPerHost: 10}
		defer transport.CloseIdleConnections()
		var sent atomic.Int64
		var workers sync.WaitGroup
		for range 10 {
			workers.Go(func() {
				for sent.Add(1) <= 30_000 {
					response, err := (&http.Client{Transport: transport}).Post(s.provider.URL, "application/json", strings.NewReader(benchFunction))
					if assert.Check(b, err) {
						_, _ = io.Copy(io.Discard, response.Body)
						_ = response.Body.Close()
					}
				}
			})
		}
		workers.Wait()
		return cost{wall: milliseconds(time.Since(started))}
	}
	costs := medians(b, bare, s.job("bamltest test -i ::Letter0 --client Echo,Two,Three"))
	b.ReportMetric(costs[1].wall, "ms")
	b.ReportMetric(costs[1].wall/costs[0].wall, "over-bare-x")
	b.ReportMetric(costs[1].peak, "MB")
}

// BenchmarkLargeInputs reports the time and memory of one large input of each kind, and their growth from a tenth of it.
func BenchmarkLargeInputs(b *testing.B) {
	function := func(signature, prompt string) string {
		return fmt.Sprintf("function F%s {\n  client Echo\n  prompt #\"%s\"#\n}\n", signature, prompt)
	}
	test := func(name int, args string) string {
		return fmt.Sprintf("test T%d {\n  functions [F]\n  args { %s }\n  @@assert({{ this != null }})\n}\n", name, args)
	}
	for _, input := range []struct {
		name  string
		setUp func(s *sandbox, tenths int)
	}{
		{"damaged-reply-5MB", func(s *sandbox, tenths int) {
			const item = "{name: 'part one', \"size\": \"12 kg\", /* so */ tags: [a, b,],},\n"
			s.write("baml_src/f.baml", "class Part {\n  name string\n  size int\n  tags string[]\n}\n"+function("() -> Part[]", "List.")+test(0, ""))
			s.provider.answer.Store(new("Sure:\n```json\n[" + strings.Repeat(item, tenths*500_000/len(item))))
		}},
		{"union-of-50", func(s *sandbox, tenths int) {
			var source strings.Builder
			members := make([]string, 50)
			for i := range members {
				members[i] = fmt.Sprint("N", i)
				fmt.Fprintf(&source, "class N%d {\n  kind \"k%[1]d\"\n  children Node[]\n}\n", i)
			}
			s.write("baml_src/f.baml", source.String()+"type Node = "+strings.Join(members, " | ")+"\n"+function("() -> Node[]", "Grow.")+test(0, ""))
			branch := strings.Repeat("{kind: k49, children: [", 20) + strings.Repeat("]}", 20) + ",\n"
			s.provider.answer.Store(new("[" + strings.Repeat(branch, 10*tenths) + "]"))
		}},
		{"loop-of-100k", func(s *sandbox, tenths int) {
			s.write("baml_src/f.baml", function("(items: string[]) -> string", "{% for item in items %}{{ loop.index }}. {{ item|upper }}\n{% endfor %}")+
				test(0, "items ["+strings.Repeat(`"an item", `, 10_000*tenths)+"]"))
		}},
		{"video-50MB-100-tests", func(s *sandbox, tenths int) {
			source := "client<llm> Gemini {\n  provider google-ai\n  options {\n    model \"m\"\n    api_key \"k\"\n    base_url env.MOCK_URL\n  }\n}\n" +
				strings.Replace(function("(clip: video) -> string", "{{ clip }}"), "Echo", "Gemini", 1)
			var tests strings.Builder
			for i := range 100 {
				tests.WriteString(test(i, `clip { file "clip.mp4" }`))
			}
			s.write("baml_src/f.baml", source+tests.String())
			s.write("baml_src/clip.mp4", strings.Repeat("0123456789", tenths*500_000))
			s.provider.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				w.Header().Set("Content-Type", "text/event-stream")
				_, _ = io.WriteString(w, `data: {"candidates":[{"content":{"role":"model","parts":[{"text":"ok"}]},"finishReason":"STOP"}],"usageMetadata":{}}`+"\n\n")
			})
		}},
	} {
		b.Run(input.name, func(b *testing.B) {
			small, large := benchSandbox(b, 0), benchSandbox(b, 0)
			input.setUp(small, 1)
			input.setUp(large, 10)
			costs := medians(b, small.job("bamltest test"), large.job("bamltest test"))
			b.ReportMetric(costs[1].wall, "ms")
			b.ReportMetric(costs[1].peak, "MB")
			b.ReportMetric(costs[1].wall/costs[0].wall, "time-x")
		})
	}
}
