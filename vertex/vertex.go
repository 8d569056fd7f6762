// Package vertex lets tests call the vertex-ai provider with Google credentials. Import it for its side effect:
//
//	import _ "github.com/bamltest/bamltest/vertex"
//
// Generated tests do so when the project has such a client. It is a package of its own
// so that other projects do not compile Google's libraries.
//
// Credentials come from the client's options, else from GOOGLE_APPLICATION_CREDENTIALS or
// GOOGLE_APPLICATION_CREDENTIALS_CONTENT, else from Google's application default credentials.
package vertex

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/bamltest/bamltest/internal/files"
	"github.com/bamltest/bamltest/internal/provider"
	"github.com/bamltest/bamltest/internal/secret"
)

func init() { provider.Register("vertex", open) }

const (
	scope              = "https://www.googleapis.com/auth/cloud-platform"
	maxCredentialsSize = 1 << 20
)

type account struct {
	project string
	tokens  oauth2.TokenSource // it keeps a token until that expires
	secrets *secret.Set
}

func open(ctx context.Context, cloud *provider.Cloud, client *http.Client, secrets *secret.Set) (provider.Account, error) {
	credentials, err := find(context.WithValue(ctx, oauth2.HTTPClient, client), cloud)
	if err != nil {
		return nil, fmt.Errorf("reading its Google credentials: %w", err)
	}
	for _, credential := range provider.GoogleSecrets(string(credentials.JSON)) {
		secrets.Add(credential)
	}
	// The credentials that gcloud saves for a person name only the project that pays.
	project := cmp.Or(credentials.ProjectID, gjson.GetBytes(credentials.JSON, "quota_project_id").Str)
	if cloud.NeedsPlace && project == "" {
		return nil, errors.New("its Google credentials name no project; set project_id or GOOGLE_CLOUD_PROJECT")
	}
	return &account{project, credentials.TokenSource, secrets}, nil
}

func find(ctx context.Context, cloud *provider.Cloud) (*google.Credentials, error) {
	document := cloud.Credentials
	if cloud.CredentialsFile != "" {
		var err error
		if document, err = files.ReadText(cloud.CredentialsFile, maxCredentialsSize); err != nil {
			return nil, err
		}
	} else if document == "" {
		return google.FindDefaultCredentials(ctx, scope)
	}
	// They are the user's own, so any type will do. BAML takes those without one for a service account's.
	kind := google.CredentialsType(gjson.Get(document, "type").Str)
	if kind == "" {
		kind, document = google.ServiceAccount, strings.Replace(document, "{", `{"type":"service_account",`, 1)
	}
	return google.CredentialsFromJSONWithType(ctx, []byte(document), kind, scope)
}

func (a *account) Place() string { return a.project }

func (a *account) Authorize(request *http.Request) error {
	token, err := a.tokens.Token()
	if err != nil {
		return err
	}
	a.secrets.Add(token.AccessToken)
	token.SetAuthHeader(request)
	return nil
}
