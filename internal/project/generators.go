package project

import (
	"strconv"
	"strings"

	"github.com/bamltest/bamltest/internal/syntax"
)

// generators checks the generator blocks. Tests do not use them, but a bad one stops baml-cli.
func (c *checker) generators(blocks []*syntax.Block) {
	names := c.newScope(nil)
	for _, b := range blocks {
		if names.declare(syntax.Generator, b.Name); !b.Broken {
			c.generator(b)
		}
	}
}

func (c *checker) generator(b *syntax.Block) {
	entries := c.keysOf(b, "output_type", "output_dir", "version", "default_client_mode", "on_generate", "project", "client_package_name", "module_format")
	for _, key := range []string{"output_dir", "on_generate", "client_package_name"} {
		c.isSetting(key, entries.Get(key))
	}
	c.isOneOf("default_client_mode", entries.Get("default_client_mode"), "sync", "async")
	c.isOneOf("module_format", entries.Get("module_format"), "cjs", "esm")
	if output := c.require(b, "output_type"); c.isOneOf("output_type", output, "go", "python/pydantic", "python/pydantic/v1",
		"typescript", "typescript/react", "ruby/sorbet", "rust", "rest/openapi", "boundary-cloud") {
		switch output.Text {
		case "go":
			c.require(b, "client_package_name")
		case "boundary-cloud":
			c.require(b, "project")
		case "python/pydantic":
			c.python = true
		}
	}
	switch version := entries.Get("version"); {
	case version == nil:
		c.warnf(b.Name.Span, "baml-cli generate refuses a generator without a version")
	case !c.is(syntax.StringValue, "version", version):
	case !isVersion(version.Text): // any release will do: users generate with the baml-cli that it names
		c.errorf(version.Span, `%q is not a version such as "0.226.0"`, version.Text)
	}
}

// isVersion reports whether version is a semantic version.
func isVersion(version string) bool {
	if i := strings.IndexAny(version, "-+"); i >= 0 && i < len(version)-1 {
		version = version[:i]
	}
	parts := strings.Split(version, ".")
	for _, part := range parts {
		if n, err := strconv.ParseUint(part, 10, 64); err != nil || strconv.FormatUint(n, 10) != part {
			return false
		}
	}
	return len(parts) == 3
}
