package telegram

import "time"

// Faster returns cfg for a Telegram whose seconds last as long as second.
func Faster(cfg Config, second time.Duration) Config {
	cfg.second = second
	return cfg
}

// NewService returns the adapter without the mirror around it.
var NewService = newService
