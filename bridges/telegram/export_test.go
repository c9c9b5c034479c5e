package telegram

import "time"

// Faster returns cfg for a Telegram whose seconds last as long as second.
func Faster(cfg Config, second time.Duration) Config {
	cfg.second = second
	return cfg
}

// NewService returns the adapter without the mirror around it.
var NewService = newService

// Impatient returns cfg for a bridge that gives up a call after limit.
func Impatient(cfg Config, limit time.Duration) Config {
	cfg.callTime = limit
	return cfg
}
