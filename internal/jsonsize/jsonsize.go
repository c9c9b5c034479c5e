// Package jsonsize refuses JSON that is too wide or too deep, before it is decoded.
// Two bytes of input can cost a decoder hundreds, so a limit in bytes is not enough.
package jsonsize

import (
	"fmt"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// Limits bound one JSON value.
type Limits struct {
	// Depth is how many arrays and objects may stand inside one another.
	Depth int
	// Width is the most items in one array or object, and Items the most in all of them together.
	Width, Items int
}

// Request holds for an operation's input. Its width is that of the longest list that a schema allows,
// and its items leave room for the largest plan.
var Request = Limits{Depth: api.MaxNesting, Width: 1000, Items: 150_000}

// level is an open array or object.
type level struct {
	field []byte
	items int
}

// Check reads data once and builds nothing. It leaves faults of syntax to the decoder.
// A refusal is an api.CodeInvalid that names the limit, and the field where there is one.
func (l Limits) Check(data []byte) error {
	open := make([]level, 0, api.MaxNesting)
	var text, field []byte
	items := 0
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			end := stringEnd(data, i+1)
			text, i = data[i+1:end], end
			continue
		case ':':
			field = text
			continue
		case ']', '}':
			open = open[:max(len(open)-1, 0)]
			continue
		case '[', '{':
			if len(open) == l.Depth {
				return refuse(field, words.New("input.too_deep", "limit", l.Depth))
			}
			open = append(open, level{field: field})
		case ',':
			if len(open) == 0 {
				return nil
			}
		default:
			continue
		}
		// An opening bracket or a comma begins an item.
		inner := &open[len(open)-1]
		field = inner.field
		if inner.items++; inner.items > l.Width {
			return refuse(field, words.New("input.too_wide", "limit", l.Width))
		}
		if items++; items > l.Items {
			return refuse(nil, words.New("input.too_many", "limit", l.Items))
		}
	}
	return nil
}

// stringEnd finds the quote that closes a string, or else the end of data.
func stringEnd(data []byte, at int) int {
	for ; at < len(data) && data[at] != '"'; at++ {
		if data[at] == '\\' {
			at++
		}
	}
	return min(at, len(data))
}

func refuse(field []byte, why words.Phrase) error {
	return why.Refusal(api.CodeInvalid, fmt.Sprintf("%.100s", field))
}
