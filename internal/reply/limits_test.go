package reply_test

import (
	"fmt"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/bamltest/bamltest/internal/value"
)

const invoice = `
enum Status {
  Paid
  Open
  Overdue @alias("late")
}
class Item {
  name string
  quantity int
  price float
}
class Invoice {
  vendor string
  email string?
  status Status
  items Item[]
}
type Any = int | float | bool | string | null | Any[] | map<string, Any>
`

// damagedInvoice needs a fence, repair and loose fits.
func damagedInvoice(items int) string {
	var b strings.Builder
	b.WriteString("Here it is:\n```json\n{vendor: \"Acme\", status: \"paid\", \"items\": [\n")
	for i := range items {
		fmt.Fprintf(&b, "  {\"name\": \"part %d\", \"quantity\": \"%d\", \"price\": %d.5},\n", i, i+1, i)
	}
	return b.String() + "]}\n```"
}

// wideUnion declares Expr, a union of 50 classes with the given fields, in which # is the number of the class.
func wideUnion(fields string) string {
	var classes, names []string
	for i := range 50 {
		classes = append(classes, strings.ReplaceAll("class N# {\n"+fields+"\n}\n", "#", fmt.Sprint(i)))
		names = append(names, fmt.Sprint("N", i))
	}
	return strings.Join(classes, "") + "type Expr = " + strings.Join(names, " | ") + " | int\n"
}

// diamonds declares recursive aliases with 2^60 ways from L00a to a list or a map.
func diamonds() string {
	var b strings.Builder
	for i := range 60 {
		fmt.Fprintf(&b, "type L%02[1]da = L%02[2]da | L%02[2]db\ntype L%02[1]db = L%02[2]db | L%02[2]da\n", i, i+1)
	}
	return b.String() + "type L60a = map<string, L00a>\ntype L60b = L00b[]\n"
}

// literals returns a union of the strings "v0" to "v1999".
func literals() string {
	members := make([]string, 2000)
	for i := range members {
		members[i] = fmt.Sprintf(`"v%d"`, i)
	}
	return strings.Join(members, " | ")
}

func nest(opener, core, closer string, depth int) string {
	return strings.Repeat(opener, depth) + core + strings.Repeat(closer, depth)
}

// A hardCase would take a naive parser quadratic or exponential time. Its reply grows with n.
type hardCase struct {
	name, declarations, result string
	reply                      func(n int) string
	want                       string // in the value
}

var hardCases = []hardCase{
	{"damaged", invoice, "Invoice", func(n int) string { return damagedInvoice(90 * n) }, `"name":"part 89","quantity":90`},
	{"fences", invoice, "int[]", func(n int) string { return strings.Repeat("```json\n7\n```\n", 100*n) }, "[7,7,7,"},
	{"cut fences", invoice, "Item[]", func(n int) string { return strings.Repeat("```json\n{name: a, quantity: 1, price: 2\n```\n", 100*n) }, `2.0},{`},
	{"spans", invoice, "Item", func(n int) string { return strings.Repeat("see {name: a, quantity: 1, price: 2} ", 100*n) }, `"price":2.0`},
	{"dropped items", invoice, "int[]", func(n int) string { return "[" + strings.Repeat("x, ", 1000*n) + "1]" }, "[1]"},
	{"enum in prose", invoice, "Status | int", func(n int) string { return strings.Repeat("It is très late. ", 300*n) }, "Overdue"},
	{"deep alias", invoice, "Any", func(n int) string { return nest("[1, ", "x", "]", min(n, 999)) }, `[1,"x"]`},
	{"deep lists", "class Box {\n  boxes Box[]\n}", "Box", func(n int) string { return nest("[", "1", "]", min(n, 999)) }, `{"boxes":[`},
	{"tagged union", wideUnion("  kind \"n#x\"\n  size int\n  parts Expr[]"), "Expr",
		func(n int) string {
			return nest(`{parts: [`, `"one: 1"`, `], size: 1.5, kind: "N49X"}`, min(n, 499))
		}, `{"kind":"n49x","size":2,"parts":[1]}`},
	{"union of wrappers", wideUnion("  f# Expr"), "Expr", func(n int) string { return nest(`{F49: `, `"3"`, `}`, min(n, 999)) }, `{"f49":3}`},
	{"diamonds of aliases", diamonds(), "L00a", func(n int) string { return nest(`{"a": `, "[]", "}", n/10) }, `{"a":[]}`},
	{"union of literals", "", "(" + literals() + ")[]", func(n int) string { return "[" + strings.Repeat(`"v1999", `, n) + `"v0"]` }, `"v1999","v0"]`},
}

// TestHardCases relies on the limit on steps, which is linear in the reply, to refuse a parse that grows faster.
func TestHardCases(t *testing.T) {
	for _, c := range hardCases {
		t.Run(c.name, func(t *testing.T) {
			v, notes, err := parserFor(t, c.declarations, c.result)(c.reply(100))
			assert.NilError(t, err)
			assert.Assert(t, strings.Contains(string(value.JSON(v)), c.want), "%.300s", value.JSON(v))
			assert.Assert(t, len(notes) <= 12)
		})
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ declarations, result, reply, want string }{
		{invoice, "Any", strings.Repeat("[", 100_000), "nests more than 1000 deep"},
		{invoice, "Invoice", nest(`{"a":`, "1", "}", 100_000), "nests more than 1000 deep"},
		{invoice, "Invoice", "{}" + strings.Repeat("}", 100_000), "stray brackets or fences"},
		{invoice, "Invoice", "```json\n" + strings.Repeat("x\n```\n", 100_000), "stray brackets or fences"},
		{wideUnion("  f# Expr"), "Expr", "no number", "in too many ways"},
	} {
		_, _, err := parserFor(t, c.declarations, c.result)(c.reply)
		assert.Check(t, err != nil && strings.Contains(err.Error(), c.want), "%.20s gave %v", c.reply, err)
	}
}

func benchmark(b *testing.B, parse parser, text string) {
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		if _, _, err := parse(text); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkInvoice(b *testing.B) {
	for _, items := range []int{5, 400} {
		b.Run(fmt.Sprint(items), func(b *testing.B) { benchmark(b, parserFor(b, invoice, "Invoice"), damagedInvoice(items)) })
	}
}

// BenchmarkHardCases shows growth: ten times the reply should take about ten times as long.
func BenchmarkHardCases(b *testing.B) {
	for _, c := range hardCases {
		for _, n := range []int{100, 1000} {
			b.Run(fmt.Sprint(c.name, "/", n), func(b *testing.B) { benchmark(b, parserFor(b, c.declarations, c.result), c.reply(n)) })
		}
	}
}
