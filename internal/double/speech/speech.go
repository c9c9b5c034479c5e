// Package speech is a stand-in for a speech service. It follows OpenAI's description of audio/transcriptions, with the
// refusals that its users report, or the server of whisper.cpp. It recognises no speech: a Recording carries its own words.
package speech

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Options choose which service is imitated, and how it was started.
type Options struct {
	// Token is the key that OpenAI wants.
	Token string
	// WhisperCPP imitates that server. InferencePath and Convert are its flags.
	WhisperCPP    bool
	InferencePath string
	Convert       bool
}

// Server is a running stand-in.
type Server struct {
	// URL is the base address, which ends in /v1.
	URL string

	options Options
	mu      sync.Mutex
	names   []string
	fault   http.HandlerFunc
}

// New starts a stand-in until the test ends.
func New(t testing.TB, options Options) *Server {
	s := &Server{options: options}
	running := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		running.CloseClientConnections()
		running.Close()
	})
	s.URL = running.URL + "/v1"
	return s
}

// Received lists the names of the files that were sent, whatever became of them.
func (s *Server) Received() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.names)
}

// Fail has a handler answer in place of the service, until Fail(nil).
func (s *Server) Fail(fault http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = fault
}

// Hang keeps every request waiting until release, or until its sender gives up. arrived gets a value for each.
func (s *Server) Hang() (arrived <-chan struct{}, release func()) {
	waiting, released := make(chan struct{}, 100), make(chan struct{})
	s.Fail(func(w http.ResponseWriter, r *http.Request) {
		waiting <- struct{}{}
		select {
		case <-released:
			s.answer(w, r)
		case <-r.Context().Done():
		}
	})
	return waiting, func() { close(released) }
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	name, _ := upload(r)
	_, _ = io.Copy(io.Discard, r.Body) // Only then does net/http notice a sender that has left.
	s.mu.Lock()
	s.names = append(s.names, name)
	handler := s.fault
	s.mu.Unlock()
	if handler == nil {
		handler = s.answer
	}
	handler(w, r)
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request) {
	if s.options.WhisperCPP {
		s.whisperCPP(w, r)
	} else {
		s.openAI(w, r)
	}
}

const (
	route = "/v1/audio/transcriptions"
	// maxBody counts the whole form, and not only the file.
	maxBody = 25 << 20
)

var extensions = strings.Fields(".flac .m4a .mp3 .mp4 .mpeg .mpga .ogg .wav .webm")

func (s *Server) openAI(w http.ResponseWriter, r *http.Request) {
	refuse := func(status int, message string) {
		reply(w, status, map[string]any{"error": map[string]any{"message": message, "type": "invalid_request_error", "param": nil, "code": nil}})
	}
	name, audio := upload(r)
	switch key := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "); {
	case r.Method != http.MethodPost || r.URL.Path != route:
		refuse(http.StatusNotFound, fmt.Sprintf("Invalid URL (%s %s)", r.Method, r.URL.Path))
	case key != s.options.Token:
		refuse(http.StatusUnauthorized, "Incorrect API key provided: "+key)
	case r.ContentLength > maxBody:
		refuse(http.StatusRequestEntityTooLarge, fmt.Sprintf("Maximum content size limit (%d) exceeded", maxBody))
	case r.FormValue("model") == "":
		refuse(http.StatusBadRequest, "you must provide a model parameter")
	case !slices.Contains(extensions, path.Ext(name)):
		refuse(http.StatusBadRequest, "Unsupported file format "+strings.TrimPrefix(path.Ext(name), "."))
	default:
		reply(w, http.StatusOK, map[string]string{"text": wordsIn(audio)})
	}
}

// whisperCPP takes any name and no token, reports errors with the status 200, and puts each segment on a line.
func (s *Server) whisperCPP(w http.ResponseWriter, r *http.Request) {
	_, audio := upload(r)
	switch said := wordsIn(audio); {
	case r.Method != http.MethodPost || r.URL.Path != s.options.InferencePath:
		http.Error(w, "File Not Found ("+r.URL.Path+")", http.StatusNotFound)
	case audio == nil:
		reply(w, http.StatusOK, map[string]string{"error": "no 'file' field in the request"})
	case !s.options.Convert && !bytes.HasPrefix(audio, []byte("RIFF")):
		reply(w, http.StatusOK, map[string]string{"error": "failed to read audio data"})
	case said == "":
		reply(w, http.StatusOK, map[string]string{"text": " [BLANK_AUDIO]\n"})
	default:
		reply(w, http.StatusOK, map[string]string{"text": " " + strings.ReplaceAll(said, ". ", ".\n ") + "\n"})
	}
}

func upload(r *http.Request) (name string, audio []byte) {
	file, header, err := r.FormFile("file")
	if err != nil {
		return "", nil
	}
	defer func() { _ = file.Close() }()
	audio, _ = io.ReadAll(file)
	return header.Filename, audio
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
