package main

import (
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"
)

// bareVariable makes this program the baseline server, at the address that it holds.
const bareVariable = "TEAMBOARD_BENCH_BARE"

// serveBare writes each POST's body to every socket, and stores nothing.
func serveBare(address string) error {
	var queues sync.Map
	mux := http.NewServeMux()
	mux.HandleFunc("GET /readyz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("POST /{$}", func(_ http.ResponseWriter, r *http.Request) {
		frame, _ := io.ReadAll(r.Body) // the benchmark notices a frame that is cut
		for queue := range queues.Range {
			queue.(chan []byte) <- frame
		}
	})
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		queue := make(chan []byte, 16)
		queues.Store(queue, nil)
		defer queues.Delete(queue)
		_, frame, err := conn.Read(r.Context())
		for err == nil {
			if err = conn.Write(r.Context(), websocket.MessageText, frame); err == nil {
				frame = <-queue
			}
		}
	})
	return (&http.Server{Addr: address, Handler: mux, ReadHeaderTimeout: time.Minute}).ListenAndServe()
}
