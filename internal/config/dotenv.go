package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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
		return err
	}
	if c.DotenvVars, err = godotenv.Unmarshal(source); err != nil {
		// The library's message quotes the rest of the file, keys and all.
		return fmt.Errorf("%s:%d: want NAME=value, with any quote closed", c.DotenvFile, firstBadLine(source))
	}
	return nil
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
