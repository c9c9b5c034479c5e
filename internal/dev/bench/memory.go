package main

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"math/rand/v2"
	"path/filepath"
	"time"

	"uix.su/teamboard/api"
	"uix.su/teamboard/api/client"
	"uix.su/teamboard/internal/dev/rig"
)

const mib = 1 << 20

func memory(ctx context.Context, l *lab) error {
	b, err := l.emptyBoard(ctx)
	if err != nil {
		return err
	}
	runner, err := l.startRunner(ctx, b)
	if err != nil {
		return err
	}
	idle := func(process *rig.Process) measure {
		return func() (float64, error) {
			time.Sleep(time.Second)
			bytes, err := process.Memory()
			return bytes / mib, err
		}
	}
	m, err := l.interleave(map[string]measure{"server": idle(b.Process), "runner": idle(runner)})
	if err != nil {
		return err
	}
	if me, err := api.MemberGet.Call(ctx, b.owner, api.MemberInput{Member: "coder"}); err != nil || !me.Online {
		return errors.Join(err, errors.New("the runner did not connect"))
	}
	under("Idle server, without PostgreSQL", m["server"], 60, "MiB")
	under("Idle runner", m["runner"], 30, "MiB")

	peak, err := peakMemory(b.Process, func() error { return b.roundTrip(ctx, 1<<30) })
	if err == nil {
		under("Server memory added by a 1 GiB upload and download (one run)", peak/mib-m["server"], 50, "MiB")
	}
	return err
}

func (l *lab) startRunner(ctx context.Context, b *board) (*rig.Process, error) {
	program, err := rig.Build(ctx, l.dir, "teamboard-runner")
	if err != nil {
		return nil, err
	}
	made, err := api.MemberCreate.Call(ctx, b.owner, api.MemberCreateInput{Name: "coder", Kind: api.KindAgent})
	if err != nil {
		return nil, err
	}
	// With no tasks the agent's command is never started.
	runner, err := rig.Start(l.log, []string{"TEAMBOARD_URL=" + b.URL(), "TEAMBOARD_TOKEN=" + made.Token},
		program, "--role", "coder", "--work-dir", filepath.Join(l.dir, "work"), "--", "true")
	if err == nil {
		l.running = append(l.running, runner)
	}
	return runner, err
}

func peakMemory(process *rig.Process, during func() error) (peak float64, err error) {
	done := make(chan error, 1)
	go func() { done <- during() }()
	for {
		now, err := process.Memory()
		if err != nil {
			return 0, err
		}
		peak = max(peak, now)
		select {
		case err := <-done:
			return peak, err
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func (b *board) roundTrip(ctx context.Context, size int64) error {
	sent, received := sha256.New(), sha256.New()
	file, err := b.owner.Upload(ctx, project, "large.bin", io.TeeReader(io.LimitReader(rand.NewChaCha8([32]byte{}), size), sent), client.UploadOptions{})
	if err != nil {
		return err
	}
	content, err := b.owner.Download(ctx, project, "large.bin", client.DownloadOptions{})
	if err != nil {
		return err
	}
	_, err = io.Copy(received, content)
	if want := hex.EncodeToString(sent.Sum(nil)); err == nil && (file.SHA256 != want || hex.EncodeToString(received.Sum(nil)) != want) {
		err = errors.New("the file's hash changed")
	}
	return errors.Join(err, content.Close())
}
