package words

import (
	"context"
	"errors"
	"strings"

	"uix.su/teamboard/api"
)

// failure is a phrase that still leads to the errors among its values.
type failure struct {
	phrase Phrase
	causes []error
}

func (f *failure) Error() string   { return f.phrase.String() }
func (f *failure) Unwrap() []error { return f.causes }

// Error is New for an error that errors.Is and errors.As must see through, or find.
func Error(key string, pairs ...any) error {
	f := &failure{phrase: New(key, pairs...)}
	for _, value := range pairs {
		if cause, ok := value.(error); ok {
			f.causes = append(f.causes, cause)
		}
	}
	return f
}

// Of returns the phrase that an error or a refusal carries, or else the error's text.
// What a wrapper adds around a phrase stays as it is.
func Of(err error) Phrase {
	switch err { //nolint:errorlint // Each layer is worded in turn.
	case context.DeadlineExceeded:
		return New("reason.deadline")
	case context.Canceled:
		return New("reason.interrupted")
	}
	switch err := err.(type) { //nolint:errorlint // Each layer is worded in turn.
	case nil:
		return Phrase{}
	case Phrase:
		return err
	case *failure:
		return err.phrase
	case *api.Error:
		return Stored(err.Key, err.Args.Map(), err.Detail)
	case interface{ Wording() api.Wording }:
		return From(err.Wording(), err.(error).Error())
	case interface{ Unwrap() []error }:
		return ofSeveral(err.(error).Error(), err.Unwrap())
	}
	if cause := errors.Unwrap(err); cause != nil {
		if before, after, found := strings.Cut(err.Error(), cause.Error()); found {
			if inner := Of(cause); inner.Key != keyPlain {
				return Join("", Plain(before), inner, Plain(after))
			}
		}
	}
	return Plain(err.Error())
}

// ofSeveral words what errors.Join has made as one line.
func ofSeveral(text string, causes []error) Phrase {
	if joined := errors.Join(causes...); joined == nil || joined.Error() != text {
		return Plain(text)
	}
	all := make([]Phrase, len(causes))
	for i, cause := range causes {
		all[i] = Of(cause)
	}
	return Join(" ", all...)
}
