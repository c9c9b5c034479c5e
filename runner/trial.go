package runner

import (
	"net/http"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
)

// trialClient leaves the member offline, so that the board shows it as connected only when its runner is.
func trialClient(url, token string) *client.Client {
	return client.New(url, token, client.WithHTTPClient(&http.Client{Transport: trialTransport{},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}))
}

type trialTransport struct{}

func (trialTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set(api.HeaderTrial, "1")
	return http.DefaultTransport.RoundTrip(request)
}
