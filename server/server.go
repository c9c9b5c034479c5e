// Package server builds and runs the tracker.
package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"

	"uix.su/teamboard/server/internal/call"
	"uix.su/teamboard/server/internal/store"
	"uix.su/teamboard/server/internal/transport"
)

// Server is a tracker with its database open and its address bound.
type Server struct {
	config    Config
	listener  net.Listener
	pipeline  *call.Pipeline
	transport *transport.Transport
	setupLink string
}

// New binds the address, migrates the database and wires the rules. The caller must Run the server.
func New(ctx context.Context, config Config) (*Server, error) {
	s := &Server{config: config.withDefaults()}
	var err error
	if s.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", s.config.Listen); err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	if s.config.PublicURL = strings.TrimRight(s.config.PublicURL, "/"); s.config.PublicURL == "" {
		s.config.PublicURL = s.URL()
	}
	db, err := store.Open(ctx, s.config.DatabaseURL)
	if err != nil {
		return nil, errors.Join(err, s.listener.Close())
	}
	if err := s.wire(ctx, db); err != nil {
		db.Close()
		return nil, errors.Join(err, s.listener.Close())
	}
	return s, nil
}

// Run serves until ctx ends, then lets calls finish and closes the database.
func (s *Server) Run(ctx context.Context) error {
	defer s.pipeline.DB.Close()
	stop, err := s.pipeline.Start(ctx)
	if err != nil {
		return errors.Join(err, s.listener.Close())
	}
	defer stop()
	return s.transport.Serve(ctx, s.listener)
}

// URL reaches the server from its own host.
func (s *Server) URL() string {
	address := s.listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		return "http://127.0.0.1:" + strconv.Itoa(address.Port)
	}
	return "http://" + address.String()
}

// PublicURL is where people reach the server.
func (s *Server) PublicURL() string { return s.config.PublicURL }
