package prompt

import (
	"sync"

	"github.com/bamltest/bamltest/internal/project"
)

// cacheSize bounds a Cache in bytes. Only options that change with the arguments could fill it.
const cacheSize = 64 << 20

// A Cache keeps each ctx.output_format for later renders. The zero Cache is ready, and goroutines may share it.
type Cache struct {
	mutex   sync.RWMutex
	formats map[formatKey]format
	size    int
}

type formatKey struct {
	schema  *project.Schema
	result  *project.Type
	options formatOptions
}

type format struct {
	text string
	err  error
}

func (c *Cache) outputFormat(key formatKey) (string, error) {
	if c == nil {
		return outputFormat(key.schema, key.result, key.options)
	}
	c.mutex.RLock()
	f, known := c.formats[key]
	c.mutex.RUnlock()
	if known {
		return f.text, f.err
	}
	f.text, f.err = outputFormat(key.schema, key.result, key.options)

	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.formats == nil || c.size > cacheSize {
		c.formats, c.size = map[formatKey]format{}, 0
	}
	c.formats[key] = f
	c.size += len(f.text)
	return f.text, f.err
}
