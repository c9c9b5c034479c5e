package feed

// The bounds of what a feed keeps in memory, and of what it hands a reader at once.
const (
	RecentEvents = recentEvents
	RecentBytes  = recentBytes
	LaggardBytes = laggardBytes
)

// Kept counts the events in memory, and the bytes of their texts.
func (f *Feed) Kept() (events, bytes int) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	for _, entry := range f.recent {
		bytes += len(entry.Data.Text)
	}
	return len(f.recent), bytes
}
