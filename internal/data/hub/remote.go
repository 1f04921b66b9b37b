package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
)

var errNotFound = errors.New("not found")

// A remote is one model on the hub.
type remote struct {
	endpoint    *url.URL
	name, token string
	progress    Progress
	// waits is set if a busy hub is waited for, since the cache has no copy to use instead.
	waits bool
}

func openRemote(name string, progress Progress) (*remote, error) {
	endpoint, err := url.Parse(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"))
	if err != nil || endpoint.Host == "" {
		return nil, errors.New("HF_ENDPOINT must be an address such as https://huggingface.co")
	}
	if progress == nil {
		progress = func(string, int64, int64) {}
	}
	return &remote{endpoint: endpoint, name: name, token: findToken(), progress: progress}, nil
}

// RoundTrip adds the token to requests for the endpoint itself. The client's own rule for
// redirects would also pass it to subdomains and other ports, where large files are served.
func (r *remote) RoundTrip(request *http.Request) (*http.Response, error) {
	if r.token != "" && request.URL.Scheme == r.endpoint.Scheme && request.URL.Host == r.endpoint.Host {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+r.token)
	}
	return http.DefaultTransport.RoundTrip(request)
}

func (r *remote) request(ctx context.Context, method, revision, name string, offset int64) (*http.Response, error) {
	address := r.endpoint.JoinPath(r.name, "resolve", revision, name)
	request, err := http.NewRequestWithContext(ctx, method, address.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "edscore")
	request.Header.Set("Accept-Encoding", "identity") // so that sizes are those of the files
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	client := &http.Client{Transport: r, CheckRedirect: checkRedirect}
	response, err := client.Do(request)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // the address may be a signed one
	}
	return response, err
}

// checkRedirect stops a HEAD request at the redirect that describes a large file.
func checkRedirect(next *http.Request, earlier []*http.Request) error {
	if next.Method == http.MethodHead && next.Response.Header.Get("X-Linked-Size") != "" {
		return http.ErrUseLastResponse
	}
	if len(earlier) >= 10 {
		return errors.New("too many redirects")
	}
	return nil
}

// describe asks the hub about a file. Each of its errors is an ErrUnavailable.
func (r *remote) describe(ctx context.Context, revision, name string) (f file, err error) {
	err = r.retryWhileBusy(ctx, func() (err error) {
		f, err = r.describeOnce(ctx, revision, name)
		return err
	})
	return f, err
}

func (r *remote) describeOnce(ctx context.Context, revision, name string) (file, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout("HF_HUB_ETAG_TIMEOUT", 10*time.Second))
	defer cancel()
	fail := func(err error, advice string) (file, error) {
		return file{}, fmt.Errorf("%w: asking %s for %s: %w; %s", ErrUnavailable, r.endpoint.Host, name, err, advice)
	}
	response, err := r.request(ctx, http.MethodHead, revision, name, 0)
	if err != nil {
		return fail(connectionError(err), "check the network, or give a folder that holds the model")
	}
	_ = response.Body.Close()
	const checkName = "check the folder's path or the model's name, and set HF_TOKEN if it is private or gated"
	switch code := response.StatusCode; {
	case code == http.StatusNotFound:
		return fail(errNotFound, checkName)
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return fail(errors.New(response.Status), checkName)
	case code >= http.StatusBadRequest:
		return fail(statusError(response), "try again later")
	}
	etag := cmp.Or(header(response, "X-Linked-Etag"), response.Header.Get("ETag"))
	f := file{
		name:   name,
		commit: header(response, "X-Repo-Commit"),
		etag:   strings.Trim(strings.TrimPrefix(etag, "W/"), `"`),
		size:   response.ContentLength,
	}
	if size, err := strconv.ParseInt(header(response, "X-Linked-Size"), 10, 64); err == nil {
		f.size = size
	}
	if !validID.MatchString(f.commit) || !validID.MatchString(f.etag) {
		return fail(errors.New("the reply has no valid X-Repo-Commit and ETag"), "check HF_ENDPOINT and any proxy")
	}
	return f, nil
}

// header looks in a response, and then in the redirects that led to it.
func header(response *http.Response, key string) string {
	for ; response != nil; response = response.Request.Response {
		if value := response.Header.Get(key); value != "" {
			return value
		}
	}
	return ""
}
