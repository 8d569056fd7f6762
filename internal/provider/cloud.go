package provider

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/bamltest/bamltest/internal/secret"
)

// unknownPlace stands in a URL for the region or project that only the account knows.
const unknownPlace = "FROM-CREDENTIALS"

// A Cloud is what a client's options and variables say of its AWS or Google account. Any string may be "".
type Cloud struct {
	Package         string // the public package that opens the account
	CredentialsFile string

	AccessKeyID, SecretAccessKey, SessionToken string // AWS
	Region, Profile, ConfigFile                string

	Credentials string // Google, as JSON
	NeedsPlace  bool   // the URL lacks the Google project
}

// An Account signs requests. Goroutines share it.
type Account interface {
	// Place returns the account's region or project.
	Place() string
	// Authorize adds credentials to the headers of a request that has a GetBody.
	Authorize(*http.Request) error
}

// A Framer is an Account whose provider streams in a format other than server-sent events.
type Framer interface {
	// ReadEvents passes the JSON of each event to each, until that returns false. An exception is an error.
	ReadEvents(stream io.Reader, each func(event string) bool) error
}

// An Opener finds the account of a client. It adds each credential that it comes to hold to secrets.
// The context lasts as long as the account is used.
type Opener func(ctx context.Context, cloud *Cloud, client *http.Client, secrets *secret.Set) (Account, error)

// openers changes only while packages are initialised. It keeps the clouds' large libraries out of
// the test binaries that do not need them.
var openers = map[string]Opener{}

// Register is called by the init function of the public package of that name.
func Register(name string, open Opener) { openers[name] = open }

// Open finds the account.
func (c *Cloud) Open(ctx context.Context, client *http.Client, secrets *secret.Set) (Account, error) {
	open := openers[c.Package]
	if open == nil {
		return nil, fmt.Errorf(`this test binary lacks its provider; run go generate, or add import _ "github.com/bamltest/bamltest/%s"`, c.Package)
	}
	return open(ctx, c, client, secrets)
}
