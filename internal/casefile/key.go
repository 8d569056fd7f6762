package casefile

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/value"
)

// A Key names a file. Its Client counts only if it was chosen, and is "" otherwise in a key read from a file.
type Key struct {
	result.ID
	Repeat int // from 0, which is also a run without repeats
}

// The lengths of the parts of a name. Two names and their folder stay far below Windows' 260 characters.
const (
	readableLength = 48
	hashLength     = 12
)

func (k Key) addTo(document *value.Map) {
	document.Set("function", value.String(k.Function)).Set("test", value.String(k.Test))
	if k.ClientChosen {
		document.Set("client", value.String(k.Client))
	}
	if k.Row != "" {
		document.Set("row", value.String(k.Row))
	}
	if k.Repeat != 0 {
		document.Set("repeat", value.Int(k.Repeat))
	}
}

func (k *Key) set(name string, field gjson.Result) {
	switch name {
	case "function":
		k.Function, _ = Text(field)
	case "test":
		k.Test, _ = Text(field)
	case "client":
		k.Client, k.ClientChosen = Text(field)
	case "row":
		k.Row, _ = Text(field)
	case "repeat":
		k.Repeat = int(field.Int())
	}
}

// fileName gives a plain test one file, and its clients, rows and repeats a folder of the same name.
func (k Key) fileName() string {
	k.ID = k.Stored()
	test := name(k.Function, k.Test)
	if k.Client == "" && k.Row == "" && k.Repeat == 0 {
		return test + ".json"
	}
	repeat := ""
	if k.Repeat != 0 {
		repeat = "repeat" + strconv.Itoa(k.Repeat)
	}
	return test + "/" + name(k.Client, k.Row, repeat) + ".json"
}

// name returns what is portable of parts, then a hash of all of them, which tells apart those that differ
// only in case or in what was left out. It has no dot, after which Windows would take "con" for a device.
func name(parts ...string) string {
	readable, exact := make([]byte, 0, readableLength+1+hashLength), make([]byte, 0, 128)
	for _, part := range parts {
		exact = append(append(strconv.AppendInt(exact, int64(len(part)), 10), ':'), part...)
		for i := 0; i < len(part) && len(readable) < readableLength; i++ {
			if c := part[i]; c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' {
				readable = append(readable, c)
			} else {
				readable = endWord(readable)
			}
		}
		readable = endWord(readable)
	}
	hash := sha256.Sum256(exact)
	return string(hex.AppendEncode(readable, hash[:hashLength/2]))
}

func endWord(b []byte) []byte {
	if len(b) == 0 || b[len(b)-1] == '-' {
		return b
	}
	return append(b, '-')
}

// isFileName reports whether base has the form that fileName gives.
func isFileName(base string) bool {
	stem, ok := strings.CutSuffix(base, ".json")
	hash := stem[strings.LastIndexByte(stem, '-')+1:]
	_, err := hex.DecodeString(hash)
	return ok && err == nil && len(hash) == hashLength
}
