package call

// Part is as much of a list as fits in a reply that holds several.
type Part[T any] struct {
	Items []T
	// Bytes is what the items take in the reply.
	Bytes int
	// Last is the sort key of the last item, and More says that the list may go on after it.
	Last int64
	More bool
}

// Add appends items while the part stays within so many bytes, and reports whether all of them did.
// more says that others follow them. An empty part takes one item of any size, so that paging goes on.
func (p *Part[T]) Add(items []T, more bool, bytes int, key func(i int) int64) bool {
	fitting, taken := Fit(items, bytes-p.Bytes)
	if len(p.Items) > 0 && p.Bytes+taken > bytes {
		fitting, taken = nil, 0
	}
	if len(fitting) > 0 {
		p.Last = key(len(fitting) - 1)
	}
	p.Items, p.Bytes, p.More = append(p.Items, fitting...), p.Bytes+taken, more || len(fitting) < len(items)
	return len(fitting) == len(items)
}
