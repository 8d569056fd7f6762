package jinja_test

import (
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

func TestRunawayTemplatesAreRefused(t *testing.T) {
	// grown applies an expression to ns.v again and again.
	grown := func(start, next, times string) string {
		return "{% set ns = namespace(v=" + start + ") %}{% for i in range(" + times + ") %}{% set ns.v = " + next + " %}{% endfor %}"
	}
	const text, items, steps, nested = "limit of 64 MiB", "limit of 2000000 items", "steps", "nested more than"
	for source, want := range map[string]string{
		"{{ range(10**9) }}":                            "limit of 100000 items",
		"{{ range(-(2**63), 2**63 - 1) }}":              "limit of 100000 items",
		`{{ "x" * 10**12 }}`:                            text,
		"{{ [1] * 10**12 }}":                            items,
		"{{ 9 ** (9 ** 9) }}":                           "128 bits",
		"{{ xs|batch(10**12, 0) }}":                     items,
		"{{ xs|slice(10**12) }}":                        items,
		"{{ s|indent(10**12) }}":                        text,
		"{{ xs|tojson(10**12) }}":                       text,
		`{{ "{:99999999999}".format(1) }}`:              text,
		`{{ ("x" * 10**5)|replace("x", "x" * 10**5) }}`: text,
		`{{ range(10**5)|join("x" * 10**6) }}`:          text,

		grown(`"x"`, "ns.v ~ ns.v", "99"):                        text,
		grown("[1]", "ns.v + ns.v", "99"):                        items,
		grown("[]", "[ns.v]", "9999") + "{{ ns.v }}":             nested,
		grown("[]", "[ns.v]", "9999") + "{{ ns.v|tojson }}":      nested,
		grown("[]", "ns", "1") + "{{ ns }}":                      nested,
		grown("[]", "[ns.v, ns.v]", "99") + "{{ ns.v == ns.v }}": steps,

		`{% for i in range(99) %}{{ "x" * 10**6 }}{% endfor %}`:                              text,
		"{% set r = range(10**5) %}{% for a in r %}{% for b in r %}{% endfor %}{% endfor %}": steps,
		"{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}":                                    "does m call itself",
		"{% for x in [1] recursive %}{{ loop([1]) }}{% endfor %}":                            "call itself",
		"{% macro m() %}{{ m()" + strings.Repeat("|e", 4000) + " }}{% endmacro %}{{ m() }}":  nested,
		`{{ ("a" * 10**6)|regex_match("a{9999}b") }}`:                                        steps,

		"{{ " + strings.Repeat("[", 100_000):     nested,
		"{{ " + strings.Repeat("-", 100_000):     nested,
		"{{ " + strings.Repeat("not ", 100_000):  nested,
		strings.Repeat("{% if 1 %}", 100_000):    nested,
		"{{ 1" + strings.Repeat(" + 1", 100_000): "operators",
	} {
		t.Run(source[:min(len(source), 60)], func(t *testing.T) {
			t.Parallel()
			_, err := render(source)
			assert.ErrorContains(t, err, want)
		})
	}
}

// Copying what has been built so far on each turn would take far more steps than the limit.
func TestLongLoopsAreLinear(t *testing.T) {
	got, err := render(`{% set ns = namespace(text="", items=[]) %}
{% for i in range(100000) %}{% set ns.text = ns.text ~ "item " ~ i % 10 %}{% set ns.items = ns.items + [ns.items|length] %}{% endfor %}
{{ ns.text|length }} {{ ns.items|unique|sort(reverse=true)|first }}`)
	assert.NilError(t, err)
	assert.Equal(t, got, "600000 99999")
}
