package mattermost

import "time"

// Faster returns cfg for a Mattermost whose seconds last as long as second.
func Faster(cfg Config, second time.Duration) Config {
	cfg.second = second
	return cfg
}
