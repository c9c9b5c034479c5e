package telegram

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"

	"uix.su/teamboard/bridges/internal/mirror"
)

// clientThrough makes the one client that carries every call and download. The tracker is reached by another.
func clientThrough(proxy *url.URL) *http.Client {
	client := &http.Client{Timeout: mirror.TransferTime}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment}
	if usual, ok := http.DefaultTransport.(*http.Transport); ok {
		transport = usual.Clone()
	}
	if client.Transport = transport; proxy != nil {
		transport.Proxy = http.ProxyURL(proxy)
	}
	return client
}

// hider replaces the bot's token and the proxy's password, in each form in which an address or a proxy's refusal may repeat them.
func hider(cfg Config) *strings.Replacer {
	_, secret, _ := strings.Cut(cfg.BotToken, ":")
	secrets := []string{cfg.BotToken, secret}
	if cfg.Proxy != nil {
		if password, _ := cfg.Proxy.User.Password(); password != "" {
			secrets = append(secrets, cfg.Proxy.User.String(), password, base64.StdEncoding.EncodeToString([]byte(cfg.Proxy.User.Username()+":"+password)))
		}
	}
	var pairs []string
	for _, secret := range secrets {
		if secret != "" {
			pairs = append(pairs, secret, "***", url.QueryEscape(secret), "***", url.PathEscape(secret), "***")
		}
	}
	return strings.NewReplacer(pairs...)
}
