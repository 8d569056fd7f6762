package value_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	"pgregory.net/rapid"

	"github.com/bamltest/bamltest/internal/value"
)

func TestJSON(t *testing.T) {
	checked := &value.Checked{Value: value.Enum{Type: "Mood", Name: "Glad"}, Checks: []value.Check{{Name: "c", Expression: "this"}}}
	got := value.JSON(value.List{
		value.Float(3), value.Float(1e-5), value.Float(1e-7), value.Float(1e16), value.Float(math.NaN()), value.Int(3), value.String("<\x01\xff>"), checked,
	})
	assert.Equal(t, string(got), `[3.0,0.00001,1e-7,1e16,null,3,"<\u0001�>",{"value":"Glad","checks":{"c":{"name":"c","expression":"this","status":"failed"}}}]`)
}

func TestScalarsSurviveJSON(t *testing.T) {
	for seed := range 500 {
		want := value.List{value.String(rapid.String().Example(seed)), value.Int(rapid.Int64().Example(seed)), value.Float(rapid.Float64().Example(seed))}
		document := value.JSON(want)
		assert.Assert(t, json.Valid(document), "%s", document)
		got, err := value.ParseJSON(string(document))
		assert.NilError(t, err)
		assert.DeepEqual(t, got, value.Value(want))
	}
}

func TestMapKeepsFirstPlaceAndLastValue(t *testing.T) {
	m := &value.Map{}
	for i := range 100 {
		m.Set(fmt.Sprint(i%50), value.Int(i))
	}
	place := 0
	for key, v := range m.All() {
		got, _ := m.Get(key)
		assert.Check(t, key == fmt.Sprint(place) && v == value.Int(place+50) && got == v, "entry %d is %s: %v", place, key, v)
		place++
	}
	assert.Equal(t, place, 50)
}

func FuzzParseJSON(f *testing.F) {
	f.Add(" {\"a\" : [1,-2.5e3 ,true,null,[],{}],\r\n\t\"\\\\\":\"\\\\\\\"\\u00e9\", \"\":{\"b\":false},\"c\":0,\"c\":\"\\\\\"} ")
	f.Add(`[1, 2`)
	f.Fuzz(func(t *testing.T, document string) {
		v, err := value.ParseJSON(document)
		assert.Equal(t, err == nil, json.Valid([]byte(document)))
		// The standard decoder refuses 1e999, and has its own way with bad UTF-8 and lone surrogates.
		var want, got any
		if json.Unmarshal([]byte(document), &want) != nil || strings.ContainsRune(fmt.Sprint(want), '\ufffd') {
			return
		}
		assert.NilError(t, json.Unmarshal(value.JSON(v), &got))
		assert.DeepEqual(t, got, want)
	})
}

func BenchmarkParseJSON(b *testing.B) {
	for _, depth := range []int{1, 5000} {
		document := strings.Repeat("[", depth) + strings.Repeat(`{"name": "Ada", "age": 36}, `, 1000) + "1" + strings.Repeat("]", depth)
		b.Run(fmt.Sprint("depth ", depth), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, _ = value.ParseJSON(document)
			}
		})
	}
}
