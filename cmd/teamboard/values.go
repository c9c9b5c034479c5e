package main

import (
	"errors"
	"io"
	"log/slog"
	"math"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"
)

// value is a flag that checks its text as it is set, so that a mistake is wrong usage.
type value struct {
	text string
	set  func(string) error
}

func (v *value) String() string        { return v.text }
func (v *value) Type() string          { return "string" }
func (v *value) Set(text string) error { return v.set(text) }

func newValue[T any](into *T, initial string, parse func(string) (T, error)) *value {
	v := &value{text: initial, set: func(text string) (err error) {
		*into, err = parse(text)
		return err
	}}
	if initial != "" {
		_ = v.Set(initial) // Defaults are valid.
	}
	return v
}

func period(into *time.Duration, initial time.Duration) *value {
	return newValue(into, initial.String(), func(text string) (time.Duration, error) {
		if d, err := time.ParseDuration(text); err == nil && d > 0 {
			return d, nil
		}
		return 0, errors.New("give a positive time such as 30s or 10m")
	})
}

// periodOrNone takes 0 for none, which server.Config spells as a negative time.
func periodOrNone(into *time.Duration, initial time.Duration) *value {
	v := period(into, initial)
	positive := v.set
	v.set = func(text string) error {
		if d, err := time.ParseDuration(text); err == nil && d == 0 {
			*into = -1
			return nil
		}
		if positive(text) != nil {
			return errors.New("give a time such as 30s or 10m, or 0 for none")
		}
		return nil
	}
	return v
}

func byteSize(into *int64, initial string) *value {
	return newValue(into, initial, func(text string) (int64, error) {
		if size, err := humanize.ParseBytes(text); err == nil && size > 0 && size < math.MaxInt64 {
			return int64(size), nil
		}
		return 0, errors.New("give a size such as 500MiB")
	})
}

func origin(into *string) *value {
	return newValue(into, "", func(text string) (string, error) {
		u, err := url.Parse(strings.TrimRight(text, "/"))
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" ||
			*u != (url.URL{Scheme: u.Scheme, Host: u.Host}) {
			return "", errors.New("give a scheme and a host with no path, such as https://board.example.com")
		}
		return u.String(), nil
	})
}

// networks may be repeated, and takes a bare address as a network of one.
func networks(into *[]netip.Prefix) *value {
	return newValue(into, "", func(text string) ([]netip.Prefix, error) {
		list := *into
		for item := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
			prefix, err := netip.ParsePrefix(item)
			if address, bareErr := netip.ParseAddr(item); bareErr == nil {
				prefix, err = address.Prefix(address.BitLen())
			}
			if err != nil {
				return nil, errors.New("give networks such as 10.0.0.0/8,127.0.0.1")
			}
			list = append(list, prefix.Masked())
		}
		return list, nil
	})
}

// logFlags returns a function that makes the logger once the flags are parsed.
func logFlags(flags *pflag.FlagSet) func(io.Writer) *slog.Logger {
	var level slog.Level
	var asJSON bool
	flags.TextVar(&level, "log-level", slog.LevelInfo, "The lowest `level` logged: debug, info, warn or error")
	flags.Var(newValue(&asJSON, "text", func(text string) (bool, error) {
		if text != "text" && text != "json" {
			return false, errors.New("give text or json")
		}
		return text == "json", nil
	}), "log-format", "The log's `format`: text or json")
	return func(w io.Writer) *slog.Logger {
		if asJSON {
			return slog.New(slog.NewJSONHandler(w, &slog.HandlerOptions{Level: level}))
		}
		return slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{Level: level}))
	}
}
