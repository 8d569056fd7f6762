package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/joho/godotenv"

	"github.com/bamltest/bamltest/internal/files"
)

func (c *Config) readDotenv(workDir string) error {
	if !c.Dotenv {
		return nil
	}
	c.DotenvFile = cmp.Or(string(c.DotenvPath), filepath.Join(workDir, ".env"))
	if c.DotenvPath == "" {
		// A folder called .env is a Python virtual environment.
		if info, err := os.Stat(c.DotenvFile); errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
			return nil
		}
	}
	source, err := files.ReadText(c.DotenvFile, maxFileBytes)
	if err != nil {
		return fmt.Errorf("reading the .env file: %w", err)
	}
	if c.DotenvVars, err = godotenv.Unmarshal(asBAMLReadsIt(source)); err != nil {
		// The library's message quotes the rest of the file, keys and all.
		return fmt.Errorf("%s:%d: want NAME=value, with any quote closed", c.DotenvFile, firstBadLine(source))
	}
	return nil
}

// asBAMLReadsIt mends the two points on which the library would give an application's .env other values than
// baml-cli does: it keeps the comment in `KEY= # to do`, and does not see the process's variables in ${NAME}.
func asBAMLReadsIt(source string) string {
	comment := regexp.MustCompile(`(?m)^([\w. \t]+=(?:[ \t]*[^"'\s#].*?)??)[ \t]+#.*`)
	var inherited strings.Builder
	for _, reference := range regexp.MustCompile(`\$\{?(\w+)`).FindAllStringSubmatch(source, -1) {
		if v, ok := os.LookupEnv(reference[1]); ok && !strings.ContainsAny(v, `'\`) {
			fmt.Fprintf(&inherited, "%s='%s'\n", reference[1], v)
		}
	}
	return inherited.String() + comment.ReplaceAllString(source, "$1")
}

// longestEntry is how many lines a quoted value, such as a private key, is taken to span at most.
const longestEntry = 200

// firstBadLine returns the number of the first line that starts no entry.
func firstBadLine(source string) int {
	lines := strings.SplitAfter(source, "\n")
	start := 0
	for end := 1; end <= len(lines) && end-start <= longestEntry; end++ {
		if _, err := godotenv.Unmarshal(strings.Join(lines[start:end], "")); err == nil {
			start = end
		}
	}
	return start + 1
}
