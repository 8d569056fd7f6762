package config

import (
	"encoding"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
)

// A Config is the settings of a run and the variables that its .env file adds.
type Config struct {
	Settings
	DotenvFile string // where variables were looked for; "" if nowhere
	DotenvVars map[string]string
}

// Env looks a variable up in the process, then in the .env file. BAML_ENV is "test" unless one of them sets it.
func (c *Config) Env(name string) (string, bool) {
	if v, ok := os.LookupEnv(name); ok {
		return v, true
	}
	if v, ok := c.DotenvVars[name]; ok || name != "BAML_ENV" {
		return v, ok
	}
	return "test", true
}

// Equal reports whether the two have the same settings and .env variables.
func (c *Config) Equal(other *Config) bool { return reflect.DeepEqual(c, other) }

// Flags holds the settings that the command line gave, by name, each as a value of its field's type.
type Flags map[string]reflect.Value

// Load resolves the settings. Each of roots may hold a config file, and later files win.
// The .env file is the one in workDir, which relative paths in variables start from too.
func Load(workDir string, flags Flags, roots ...string) (*Config, error) {
	fromFiles := defaults()
	for _, root := range roots {
		if err := fromFiles.readFile(filepath.Join(root, FileName)); err != nil {
			return nil, err
		}
	}
	c := &Config{}
	resolve := func() error {
		c.Settings = fromFiles
		if err := c.readEnv(workDir); err != nil {
			return err
		}
		return c.applyFlags(flags)
	}
	// The settings say which .env file is read, and that file may hold settings.
	if err := resolve(); err != nil {
		return nil, err
	}
	if err := c.readDotenv(workDir); err != nil {
		return nil, err
	}
	return c, resolve()
}

// fields yields each setting's name and field.
func (s *Settings) fields() iter.Seq2[string, reflect.Value] {
	return func(yield func(string, reflect.Value) bool) {
		for field, v := range reflect.ValueOf(s).Elem().Fields() {
			if name := field.Tag.Get("name"); name != "" && !yield(name, v) {
				return
			}
		}
	}
}

func (s *Settings) applyFlags(flags Flags) error {
	for name, field := range s.fields() {
		if given, ok := flags[name]; ok {
			field.Set(given)
			if want := s.outOfRange(name); want != "" {
				return fmt.Errorf("--%s must be %s", name, want)
			}
		}
	}
	return nil
}

// Variable returns the name of the environment variable that holds a setting.
func Variable(setting string) string {
	return "BAMLTEST_" + strings.ToUpper(strings.ReplaceAll(setting, "-", "_"))
}

// Decisive returns the settings that a command must repeat to give a case the same result.
func Decisive() []string {
	return []string{"mode", "repeat", "min-pass-rate", "timeout", "dotenv", "dotenv-path"}
}

func (c *Config) readEnv(workDir string) error {
	for name, field := range c.fields() {
		variable := Variable(name)
		typed, _ := c.Env(variable)
		if typed == "" {
			continue
		}
		items := []string{typed}
		if field.Kind() == reflect.Slice {
			items = strings.Split(typed, ",")
		}
		if err := c.set(name, field, items, workDir); err != nil {
			return fmt.Errorf("%s: %w", variable, err)
		}
	}
	return nil
}

// set gives a setting the value that items spell. Only a list takes other than one item.
func (s *Settings) set(name string, field reflect.Value, items []string, dir string) error {
	if field.Kind() != reflect.Slice {
		if len(items) != 1 {
			return fmt.Errorf("want one value, not a list of %d", len(items))
		}
		if err := parseInto(field, items[0], dir); err != nil {
			return err
		}
		if want := s.outOfRange(name); want != "" {
			return fmt.Errorf("must be %s", want)
		}
		return nil
	}
	field.Set(reflect.MakeSlice(field.Type(), len(items), len(items)))
	for i, item := range items {
		if err := parseInto(field.Index(i), item, dir); err != nil {
			return err
		}
	}
	return nil
}

func parseInto(field reflect.Value, typed, dir string) error {
	typed = strings.TrimSpace(typed)
	var err error
	var want string
	switch into := field.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		return into.UnmarshalText([]byte(typed))
	case *string:
		*into = typed
	case *Path:
		if *into = Path(typed); typed != "" && !filepath.IsAbs(typed) {
			*into = Path(filepath.Join(dir, typed))
		}
	case **bool:
		*into = new(bool)
		return parseInto(field.Elem(), typed, dir)
	case *bool:
		want = "true or false"
		*into, err = strconv.ParseBool(typed)
	case *int:
		want = "a whole number"
		*into, err = strconv.Atoi(typed)
	case *float64:
		want = "a number"
		*into, err = strconv.ParseFloat(typed, 64)
	}
	if err != nil {
		return fmt.Errorf("want %s, not %q", want, typed)
	}
	return nil
}
