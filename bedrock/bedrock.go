// Package bedrock lets tests call the aws-bedrock provider. Import it for its side effect:
//
//	import _ "github.com/bamltest/bamltest/bedrock"
//
// Generated tests do so when the project has such a client. It is a package of its own
// so that other projects do not compile the AWS libraries.
//
// Credentials come from the client's options, else from AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and
// AWS_SESSION_TOKEN, else from AWS's default chain with the client's profile or AWS_PROFILE.
package bedrock

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/bamltest/bamltest/internal/provider"
	"github.com/bamltest/bamltest/internal/secret"
)

func init() { provider.Register("bedrock", open) }

type account struct {
	region      string
	credentials aws.CredentialsProvider
	signer      *v4.Signer
	secrets     *secret.Set
}

func open(ctx context.Context, cloud *provider.Cloud, _ *http.Client, secrets *secret.Set) (provider.Account, error) {
	a := &account{region: cloud.Region, signer: v4.NewSigner(), secrets: secrets}
	if cloud.AccessKeyID+cloud.SecretAccessKey+cloud.SessionToken != "" {
		if cloud.AccessKeyID == "" || cloud.SecretAccessKey == "" {
			return nil, errors.New("it needs both access_key_id and secret_access_key, or both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
		}
		a.credentials = credentials.NewStaticCredentialsProvider(cloud.AccessKeyID, cloud.SecretAccessKey, cloud.SessionToken)
	}
	if a.credentials == nil || a.region == "" {
		// The library reads only the process's environment, so what may have come from .env is handed to it.
		loaded, err := config.LoadDefaultConfig(ctx, func(o *config.LoadOptions) error {
			o.Region, o.SharedConfigProfile, o.Credentials = cloud.Region, cloud.Profile, a.credentials
			if cloud.ConfigFile != "" {
				o.SharedConfigFiles = []string{cloud.ConfigFile}
			}
			if cloud.CredentialsFile != "" {
				o.SharedCredentialsFiles = []string{cloud.CredentialsFile}
			}
			return nil
		})
		if err != nil {
			return nil, fmt.Errorf("reading the AWS configuration: %w", err)
		}
		a.region, a.credentials = loaded.Region, loaded.Credentials
	}
	if a.region == "" {
		return nil, errors.New("it has no region; set its region option or AWS_REGION")
	}
	// Finding that there are no credentials can take seconds, so it is done once.
	if _, err := a.credentials.Retrieve(ctx); err != nil {
		return nil, fmt.Errorf("found no AWS credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE: %w", err)
	}
	return a, nil
}

func (a *account) Place() string { return a.region }

func (a *account) Authorize(request *http.Request) error {
	keys, err := a.credentials.Retrieve(request.Context())
	if err != nil {
		return err
	}
	body, err := request.GetBody()
	if err != nil {
		return err
	}
	hash := sha256.New()
	if _, err := io.Copy(hash, body); err != nil {
		return err
	}
	for _, credential := range []string{keys.AccessKeyID, keys.SecretAccessKey, keys.SessionToken} {
		a.secrets.Add(credential)
	}
	// The signer rewrites the URL, which requests share.
	request.URL = new(*request.URL)
	return a.signer.SignHTTP(request.Context(), keys, request, hex.EncodeToString(hash.Sum(nil)), "bedrock", a.region, time.Now())
}
