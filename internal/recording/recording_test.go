package recording_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/golden"
	"pgregory.net/rapid"

	"github.com/bamltest/bamltest/internal/files"
	"github.com/bamltest/bamltest/internal/recording"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/value"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	m.Run()
}

func request(prompt string) value.Value {
	message := value.NewMap(2).Set("role", value.String("user")).Set("content", value.String(prompt))
	return value.NewMap(3).Set("model", value.String("gpt-4o")).Set("temperature", value.Float(1)).Set("messages", value.List{message})
}

func sample() *recording.Recording {
	return &recording.Recording{
		Key: recording.Key{ID: result.ID{Function: "Extract", Test: "Basic", Client: "openai/gpt-4o", ClientChosen: true, Row: "ada"}, Repeat: 1},
		Calls: []recording.Call{{
			Function: "Extract", Client: "openai/gpt-4o", Provider: "openai", Model: "gpt-4o", Endpoint: "api.openai.com/v1/chat/completions",
			Digest: "5d41402abc4b", Request: request("Find the <name>.\n\nAda Lovelace"),
			Reply: "{\r\n  \"name\": \"Ada\"\n}\n", FinishReason: "stop", Usage: &result.Usage{Input: 12, Output: 7}, LatencyMS: 640,
		}, {
			Function: "IsPolite", Client: "Judge", Provider: "ollama", Model: "llama3", Digest: "7d793037a076", Request: request("Polite?"), Reply: "true",
			Notes: []string{"the model refused: no"},
		}},
	}
}

// flat makes a recording comparable.
func flat(r *recording.Recording) string {
	b := fmt.Appendf(nil, "%#v", r.Key)
	for _, c := range r.Calls {
		b = fmt.Appendf(b, "\n%s %v", value.JSON(c.Request), c.Usage)
		c.Request, c.Usage = nil, nil
		b = fmt.Appendf(b, "%#v", c)
	}
	return string(b)
}

func saved(t testing.TB, r *recording.Recording) (store *recording.Store, root, file string) {
	root = t.TempDir()
	store = recording.NewStore(root)
	assert.NilError(t, store.Save(r))
	return store, root, filepath.Join(root, store.Path(r.Key))
}

func read(t testing.TB, file string) string {
	data, err := os.ReadFile(file)
	assert.NilError(t, err)
	return string(data)
}

func TestVersion1(t *testing.T) {
	store, _, file := saved(t, sample())
	golden.Assert(t, read(t, file), filepath.Join("v1", store.Path(sample().Key)))
	loaded, err := recording.NewStore("testdata/v1").Load(sample().Key)
	assert.NilError(t, err)
	assert.Equal(t, flat(loaded), flat(sample()))
}

func TestAnyTextRoundTrips(t *testing.T) {
	store := recording.NewStore(t.TempDir())
	piece := rapid.SampledFrom([]string{"\n", "\r", "\r\n", "\xff", "\x00", `"`, `\`, "$", "$lines", "$base64", "é", "\ufeff", "\u2028", "<<<<<<<", "a"})
	text := rapid.Map(rapid.SliceOfN(piece, 0, 4), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		r := sample()
		r.Row, r.Calls[0].Reply = text.Draw(t, "row"), text.Draw(t, "reply")
		r.Calls[0].Request = value.NewMap(1).Set(text.Draw(t, "key"), value.List{value.String(text.Draw(t, "item"))})
		assert.NilError(t, store.Save(r))
		loaded, err := store.Load(r.Key)
		assert.NilError(t, err)
		assert.Equal(t, flat(loaded), flat(r))
	})
}

func TestSavingTheSameRewritesNothing(t *testing.T) {
	store, _, file := saved(t, sample())
	checkedOut := strings.ReplaceAll(read(t, file), "\n", "\r\n")
	assert.NilError(t, os.WriteFile(file, []byte("\ufeff"+checkedOut), 0o666))
	loaded, err := store.Load(sample().Key)
	assert.NilError(t, err)
	assert.Equal(t, flat(loaded), flat(sample()))
	assert.NilError(t, store.Save(loaded))
	assert.Equal(t, read(t, file), "\ufeff"+checkedOut)
}

func TestPaths(t *testing.T) {
	store := recording.NewStore(t.TempDir())
	portable := regexp.MustCompile(`^baml_recordings(/(\w[\w-]{0,48})?[0-9a-f]{12}){1,2}\.json$`)
	seen := map[string]bool{}
	for _, test := range []string{"a", "A", "con", strings.Repeat("long", 99)} {
		for _, row := range []string{"", "nul", "NUL", "nul.txt", "../..", `a\b:c`, "日本", "中国", "repeat1", "x", strings.Repeat("r", 999)} {
			for _, client := range []string{"", "x", "openai/gpt-4o", "openai/gpt_4o"} {
				for repeat := range 2 {
					id := result.ID{Function: "F", Test: test, Row: row, Client: client, ClientChosen: client != ""}
					path := store.Path(recording.Key{ID: id, Repeat: repeat})
					assert.Assert(t, portable.MatchString(path) && !seen[strings.ToLower(path)], path)
					seen[strings.ToLower(path)] = true
				}
			}
		}
	}
	own := func(client string) string {
		return store.Path(recording.Key{ID: result.ID{Function: "F", Test: "T", Client: client}})
	}
	assert.Equal(t, own("Old"), own("New"))
}

func TestUnreadableFilesAreNamedAndKept(t *testing.T) {
	for _, c := range []struct{ old, replacement, want string }{
		{`"version": 1`, `"version": 2`, "version 2, newer than version 1, which this bamltest reads; upgrade"},
		{`"version": 1,`, ``, `has no "version"`},
		{`  "calls"`, "<<<<<<< HEAD\n  \"calls\"", ".json:8: this recording has a merge conflict"},
		{`"calls": [`, `"calls": [[`, "damaged: invalid character"},
		{`"calls": [`, `"calls": [], "x": [`, "it has no calls"},
		{`"calls"`, `"cells"`, `has no "calls"`},
		{`"reply": "true"`, `"reply": true`, `call 2 has no text as its "reply"`},
		{`"digest"`, `"hash"`, `call 1 has no "digest"`},
		{`640`, `"slow"`, `invalid "latency_ms"`},
		{`"row": "ada"`, `"row": "bob"`, `names the case "Extract::Basic/openai/gpt-4o/bob"`},
	} {
		store, _, file := saved(t, sample())
		damaged := strings.Replace(read(t, file), c.old, c.replacement, 1)
		assert.NilError(t, os.WriteFile(file, []byte(damaged), 0o666))
		_, loadErr := store.Load(sample().Key)
		_, pruneErr := store.Prune(func(recording.Key) bool { return false }, false)
		for _, err := range []error{loadErr, pruneErr, store.Save(sample())} {
			assert.ErrorContains(t, err, c.want)
			assert.ErrorContains(t, err, store.Path(sample().Key))
		}
		assert.Equal(t, read(t, file), damaged)
	}
}

func TestPrune(t *testing.T) {
	gone, kept := sample(), sample()
	kept.Key = recording.Key{ID: result.ID{Function: "Extract", Test: "Kept"}}
	store, root, goneFile := saved(t, gone)
	assert.NilError(t, store.Save(kept))
	others := []string{"README.md", "notes.json", ".fresh" + files.TempSuffix}
	for _, name := range append(others, ".old"+files.TempSuffix) {
		assert.NilError(t, os.WriteFile(filepath.Join(root, "baml_recordings", name), nil, 0o666))
	}
	assert.NilError(t, os.Chtimes(filepath.Join(root, "baml_recordings", ".old"+files.TempSuffix), time.Time{}, time.Now().AddDate(0, 0, -1)))
	for _, dryRun := range []bool{true, false} {
		removed, err := store.Prune(func(key recording.Key) bool { return key == kept.Key }, dryRun)
		assert.NilError(t, err)
		assert.DeepEqual(t, removed, []string{"baml_recordings/.old" + files.TempSuffix, store.Path(gone.Key)})
		_, err = os.Stat(filepath.Dir(goneFile))
		assert.Equal(t, err == nil, dryRun)
	}
	left, err := os.ReadDir(filepath.Join(root, "baml_recordings"))
	assert.NilError(t, err)
	assert.Equal(t, len(left), len(others)+1)
	loaded, err := store.Load(gone.Key)
	assert.Assert(t, loaded == nil && err == nil)

	removed, err := recording.NewStore(t.TempDir()).Prune(nil, false)
	assert.Assert(t, removed == nil && err == nil)
}

func TestReadersNeverSeeHalfAWrite(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows refuses to replace a file while it is open")
	}
	_, root, _ := saved(t, sample())
	var writers sync.WaitGroup
	for n := range 4 {
		writers.Go(func() {
			store, r := recording.NewStore(root), sample()
			for i := range 25 {
				r.Calls[0].Reply = strings.Repeat(strconv.Itoa(n), 999*i)
				assert.Check(t, store.Save(r))
				loaded, err := store.Load(r.Key)
				assert.Check(t, loaded != nil, err)
			}
		})
	}
	writers.Wait()
}

func TestDifference(t *testing.T) {
	long := strings.Repeat("word ", 200)
	var shown []string
	for _, prompts := range [][2]string{
		{"one\ntwo\nthree\nfour\nfive\nsix", "one\ntwo\nthree\n4\nfive\nsix"},
		{long + "before " + long, long + "after " + long},
		{"short", strings.Repeat("line\n", 60)},
		{"same", "same"},
	} {
		shown = append(shown, recording.Difference(recording.Call{Request: request(prompts[0])}, recording.Call{Request: request(prompts[1])}))
	}
	shown = append(shown, recording.Difference(recording.Call{Endpoint: "a.example/v1"}, recording.Call{Endpoint: "b.example/v1"}))
	golden.Assert(t, strings.Join(shown, "\n\n")+"\n", "difference.txt")
}

func FuzzLoad(f *testing.F) {
	store, _, file := saved(f, sample())
	f.Add(read(f, file))
	f.Fuzz(func(t *testing.T, content string) {
		assert.NilError(t, os.WriteFile(file, []byte(content), 0o666))
		if loaded, err := store.Load(sample().Key); err == nil {
			assert.NilError(t, store.Save(loaded))
		} else {
			assert.ErrorContains(t, err, filepath.Base(file))
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	r := sample()
	r.Calls = r.Calls[:1]
	r.Calls[0].Request = request(strings.Repeat("A line of a prompt, with \"quotes\" in it.\n", 30))
	store, _, _ := saved(b, r)
	for b.Loop() {
		_, err := store.Load(r.Key)
		assert.NilError(b, err)
	}
}
