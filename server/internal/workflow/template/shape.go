package template

import (
	"github.com/goccy/go-yaml/token"

	"uix.su/teamboard/internal/words"
)

const (
	maxDepth = 32
	// maxEntries bounds one list or mapping. The parser's cost grows with the square of a mapping's keys.
	maxEntries = 1000
	// maxPathBytes bounds a key together with the keys above it, since every value keeps a copy of them all.
	maxPathBytes = 400
)

// level is an open list or mapping.
type level struct {
	// column is where its entries begin, or 0 for one in brackets.
	column  int
	entries int
	// above is the length of the keys that it stands under, and key that of its own latest.
	above, key int
}

// nesting is the open levels, the innermost last. The first stands for the document, and is never closed.
type nesting []level

// checkShape refuses, before they are parsed, the parts of YAML with which a small source can cost a great deal.
func checkShape(tokens token.Tokens) error {
	open := nesting{{}}
	var previous *token.Token
	for _, t := range tokens {
		switch t.Type {
		case token.AnchorType, token.AliasType, token.TagType, token.MergeKeyType:
			return Problem{t.Position.Line, words.New("template.anchors")}
		case token.CommentType:
			continue
		case token.SequenceStartType, token.MappingStartType:
			open.push(0)
			open.inner().entries++
		case token.SequenceEndType, token.MappingEndType:
			open.leave(0)
			open = open[:max(len(open)-1, 1)]
		case token.CollectEntryType:
			open.enter(0)
		case token.SequenceEntryType, token.MappingKeyType:
			open.enter(t.Position.Column)
		case token.MappingValueType:
			if previous != nil {
				open.enter(previous.Position.Column)
				open.inner().key = len(previous.Value)
			}
		}
		switch inner := open.inner(); {
		case len(open) > maxDepth+1:
			return Problem{t.Position.Line, words.New("template.nested_deep", "limit", maxDepth)}
		case inner.entries > maxEntries:
			return Problem{t.Position.Line, words.New("template.too_wide", "limit", maxEntries)}
		case inner.above+inner.key > maxPathBytes:
			return Problem{t.Position.Line, words.New("template.long_key", "limit", maxPathBytes)}
		}
		previous = t
	}
	return nil
}

func (n *nesting) inner() *level { return &(*n)[len(*n)-1] }

func (n *nesting) push(column int) {
	*n = append(*n, level{column: column, above: n.inner().above + n.inner().key})
}

// leave closes the levels that are indented past a column.
func (n *nesting) leave(column int) {
	for len(*n) > 1 && n.inner().column > column {
		*n = (*n)[:len(*n)-1]
	}
}

// enter counts an entry that begins at a column.
func (n *nesting) enter(column int) {
	if n.leave(column); n.inner().column != column {
		n.push(column)
	}
	n.inner().entries++
}
