package hosting

// Remarks holds, by account, the reviews whose line comments wait for a verdict. A forge makes a review of
// each comment that is left by itself, and "see my comments" would otherwise reach the author without them.
type Remarks struct{ waiting map[string][]remark }

type remark struct {
	commit string
	review int64
}

// Add takes reviews in the order in which they were given.
func (r *Remarks) Add(account, commit string, review int64) {
	if r.waiting == nil {
		r.waiting = map[string][]remark{}
	}
	r.waiting[account] = append(r.waiting[account], remark{commit, review})
}

// Take returns the reviews that go with an account's verdict on a commit. It drops those of other commits, whose lines have moved.
func (r *Remarks) Take(account, commit string) (reviews []int64) {
	for _, left := range r.waiting[account] {
		if left.commit == commit {
			reviews = append(reviews, left.review)
		}
	}
	delete(r.waiting, account)
	return reviews
}
