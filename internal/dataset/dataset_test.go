package dataset_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/txtar"
	"gotest.tools/v3/assert"
	"gotest.tools/v3/golden"
	"pgregory.net/rapid"

	"github.com/bamltest/bamltest/internal/dataset"
	"github.com/bamltest/bamltest/internal/files"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	m.Run()
}

const csvFile = "Rate.Rows.csv"

// load returns testdata/project.baml as a project with the given files beside it.
func load(t testing.TB, beside ...txtar.File) *project.Project {
	dir := filepath.Join(t.TempDir(), "baml_src")
	for _, f := range append(beside, txtar.File{Name: "project.baml", Data: golden.Get(t, "project.baml")}) {
		assert.NilError(t, files.Write(filepath.Join(dir, f.Name), f.Data))
	}
	p, err := project.Load(dir)
	assert.NilError(t, err)
	return p
}

func read(t assert.TestingT, p *project.Project, content string) ([]dataset.Row, error) {
	assert.NilError(t, os.WriteFile(filepath.Join(p.Dir, csvFile), []byte(content), 0o666))
	return dataset.Read(p, p.Tests[0], csvFile)
}

func show(rows []dataset.Row, err error) string {
	if err != nil {
		return err.Error() + "\n"
	}
	var b strings.Builder
	for _, row := range rows {
		if row.Err != nil {
			fmt.Fprintf(&b, "%s: %v\n", row.ID, row.Err)
		} else {
			fmt.Fprintf(&b, "%s: args %s\n    row %s\n", row.ID, value.JSON(row.Args), value.JSON(row.Columns))
		}
	}
	return b.String()
}

func TestCases(t *testing.T) {
	cases, err := filepath.Glob("testdata/*.txtar")
	assert.Assert(t, len(cases) > 0, err)
	for _, file := range cases {
		name := strings.TrimSuffix(filepath.Base(file), ".txtar")
		t.Run(name, func(t *testing.T) {
			if name == "text-files" && runtime.GOOS == "windows" {
				t.Skip("the golden file has the words of Unix for a missing file")
			}
			archive, err := txtar.ParseFile(file)
			assert.NilError(t, err)
			p, got := load(t, archive.Files...), ""
			found, err := dataset.Find(p)
			if err != nil {
				got = err.Error() + "\n"
			}
			assert.Equal(t, len(found), 1)
			golden.Assert(t, got+show(dataset.Read(p, p.Tests[0], found[p.Tests[0]])), name+".golden")
		})
	}
}

func TestFilesAsSpreadsheetsSaveThem(t *testing.T) {
	const clean = "id,text,weight,expected\na,\"x, y;\nz\",1.5,0.25\nb,é,2,true\n"
	const semicolons = "id;text;weight;expected\na;\"x, y;\nz\";1,5;0,25\nb;é;2;TRUE\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
	assert.NilError(t, err)
	p := load(t)
	want := show(read(t, p, clean))
	assert.Assert(t, strings.HasPrefix(want, `a: args {"text":"x, y;\nz","weight":1.5}`), want)
	for name, content := range map[string]string{
		"BOM":              "\ufeff" + clean,
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16 and CRLF":  utf16,
		"no last line end": strings.TrimSpace(clean),
		"semicolons":       semicolons,
		"sep=":             "sep=;\n" + semicolons,
		"tabs":             "id\ttext\tweight\texpected\na\t\"x, y;\nz\"\t1.5\t0.25\nb\té\t2\ttrue\n",
		"title":            "Text;;;\nLabels, as of \"May\";;;\n;;;\n" + semicolons,
		"empty rows":       "\n" + strings.Replace(clean, "\nb,", "\n,,,\n\n \nb,", 1) + ",,,\n",
		"typed":            "ID, Text, Weight, Expected \na, \"x, y;\nz\", 1.5, 0.25\nb, é, 2, true\n",
		"joined":           strings.Replace(clean, "\nb,", "\nid,text,weight,expected\nb,", 1),
	} {
		assert.Equal(t, show(read(t, p, content)), want, name)
	}
}

func TestRefusedFiles(t *testing.T) {
	p := load(t)
	for content, want := range map[string]string{
		"":                                      ":1: the file has no rows",
		"text\na\ncaf\xe9\n":                    ":3: this is not UTF-8 text",
		"t\x00e\x00x\x00t\x00":                  ":1: this is not UTF-8 text",
		"text\n" + strings.Repeat("a\n", 2e5+1): "limit of 200000 rows",
		"text" + strings.Repeat(",a", 1000):     "limit of 1000 columns",
		"text\n" + strings.Repeat(",", 4e6+1):   "limit of 4000000 fields",
	} {
		_, err := read(t, p, content)
		assert.ErrorContains(t, err, want)
	}
}

func TestLinkOutOfTheProject(t *testing.T) {
	p := load(t, txtar.File{Name: "../outside.txt"})
	if err := os.Symlink("../outside.txt", filepath.Join(p.Dir, "link.txt")); err != nil {
		t.Skip(err)
	}
	rows, err := read(t, p, "text.file\nlink.txt\n")
	assert.NilError(t, err)
	assert.ErrorContains(t, rows[0].Err, "escapes")
}

func TestAnyQuotedTextArrives(t *testing.T) {
	p := load(t)
	piece := rapid.SampledFrom([]string{"\n", `"`, ",", ";", "\t", " ", "text", "id", "1,234", "é"})
	text := rapid.Map(rapid.SliceOfN(piece, 0, 6), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		separator, texts := rapid.SampledFrom([]string{",", ";", "\t"}).Draw(t, "separator"), rapid.SliceOfN(text, 1, 5).Draw(t, "texts")
		content, lines := "count"+separator+"text\n", []int{}
		for _, s := range texts {
			lines = append(lines, 1+strings.Count(content, "\n"))
			content += "1" + separator + `"` + strings.ReplaceAll(s, `"`, `""`) + "\"\n"
		}
		rows, err := read(t, p, content)
		assert.NilError(t, err)
		assert.Equal(t, len(rows), len(texts))
		for i, row := range rows {
			got, _ := row.Args.Get("text")
			assert.Equal(t, got, value.Value(value.String(texts[i])))
			assert.Equal(t, row.At.Line, lines[i])
		}
	})
}

func FuzzCSV(f *testing.F) {
	p := load(f)
	f.Add("sep=;\nid;text;count;page;expected\na;\"b\nc\";1.234;{};1,5\n\"a;b\"c\n")
	f.Fuzz(func(t *testing.T, content string) {
		rows, err := read(t, p, content)
		assert.Equal(t, len(rows) == 0, err != nil)
		seen := map[string]bool{"": true}
		for _, row := range rows {
			assert.Assert(t, !seen[row.ID], row.ID)
			seen[row.ID] = true
		}
	})
}

func BenchmarkRead10000(b *testing.B) {
	p := load(b, txtar.File{Name: csvFile, Data: []byte("text,count,expected\n" + strings.Repeat("\"Some text, to rate\",12,0.5\n", 10000))})
	for b.Loop() {
		_, err := dataset.Read(p, p.Tests[0], csvFile)
		assert.NilError(b, err)
	}
}
