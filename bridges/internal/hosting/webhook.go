package hosting

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strings"
)

// ErrSignature refuses a delivery.
var ErrSignature = errors.New("the signature is wrong")

// WebhookSecret gives every server the same secret without storing one.
func WebhookSecret(token string) string { return derive(token, "webhook secret") }

// WebhookAddress adds a fingerprint of the token to url. A webhook's secret cannot
// be read back, so this is what tells one that was made with another token.
func WebhookAddress(url, token string) string {
	return url + "?key=" + derive(token, "webhook fingerprint")[:8]
}

// IsWebhookFor reports whether address is WebhookAddress of url and any token.
func IsWebhookFor(address, url string) bool { return strings.HasPrefix(address, url+"?key=") }

func derive(token, purpose string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte(purpose))
	return hex.EncodeToString(mac.Sum(nil))
}
