package gen_test

import (
	"fmt"
	"log"
	"os"

	"github.com/bamltest/bamltest/gen"
)

func Example() {
	out, err := os.MkdirTemp("testdata", "tests")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(out)

	output, err := gen.Generate(gen.Options{From: "testdata/baml_src", Out: out})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(output.Stale())
	fmt.Println(output.Write())
	fmt.Println(output.Stale())
	// Output:
	// [gen_baml_test.go gen_greet_baml_test.go] <nil>
	// [gen_baml_test.go gen_greet_baml_test.go] <nil>
	// [] <nil>
}
