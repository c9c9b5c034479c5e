package mattermost

import (
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/mattermost/mattermost/server/public/model"

	"uix.su/teamboard/bridges/internal/mirror"
)

// patientTransport waits out a short 429. The limit counts requests, and
// work that takes several would never end if each refusal started it again.
type patientTransport struct {
	second time.Duration
	clock  *serverClock
	// prompt carries every request but those for files.
	prompt http.RoundTripper
}

func newTransport(second time.Duration, clock *serverClock) patientTransport {
	return patientTransport{second, clock, &http.Transport{Proxy: http.ProxyFromEnvironment, ResponseHeaderTimeout: mirror.CallTime,
		TLSHandshakeTimeout: mirror.CallTime, DialContext: (&net.Dialer{Timeout: mirror.CallTime}).DialContext, IdleConnTimeout: time.Minute}}
}

func (t patientTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	const attempts, shortWait = 5, 2
	transport := t.prompt
	if strings.Contains(request.URL.Path, model.APIURLSuffix+"/files") {
		transport = http.DefaultTransport
	}
	for attempt := 1; ; attempt++ {
		response, err := transport.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		if t.clock.note(response.Header); response.StatusCode != http.StatusTooManyRequests {
			return response, nil
		}
		seconds := secondsToWait(response.Header)
		if seconds > shortWait || attempt == attempts {
			return response, nil
		}
		_ = response.Body.Close()
		select {
		case <-request.Context().Done():
			return nil, request.Context().Err()
		case <-time.After(time.Duration(seconds) * t.second):
		}
		if request = request.Clone(request.Context()); request.GetBody != nil {
			if request.Body, err = request.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}
