package member

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"uix.su/teamboard/api"
	"uix.su/teamboard/internal/words"
)

// cost is argon2id's work. Each hash records its own, so that it can be raised.
type cost struct {
	memoryKiB, passes uint32
	lanes             uint8
}

var currentCost = cost{memoryKiB: 19 << 10, passes: 2, lanes: 1}

// hashFormat is the PHC string format; the last verb is "salt$key".
const hashFormat = "$argon2id$v=19$m=%d,t=%d,p=%d$%s"

const (
	saltBytes    = 16
	keyBytes     = 32
	maxMemoryKiB = 1 << 20
)

// hashing bounds the memory that a flood of sign-ins can take.
var hashing = make(chan struct{}, 2)

func checkNewPassword(field, password string) error {
	if n := utf8.RuneCountInString(password); n < api.MinPasswordLength || n > api.MaxPasswordLength {
		return words.Invalid(field, "member.password_length", "min", api.MinPasswordLength, "max", api.MaxPasswordLength)
	}
	return nil
}

func hashNewPassword(ctx context.Context, field, password string) (string, error) {
	if err := checkNewPassword(field, password); err != nil {
		return "", err
	}
	return hashPassword(ctx, password)
}

func hashPassword(ctx context.Context, password string) (string, error) {
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // It never fails.
	key, err := currentCost.derive(ctx, password, salt)
	encoded := base64.RawStdEncoding.EncodeToString(salt) + "$" + base64.RawStdEncoding.EncodeToString(key)
	return fmt.Sprintf(hashFormat, currentCost.memoryKiB, currentCost.passes, currentCost.lanes, encoded), err
}

// passwordMatches takes as long when there is no hash, so that timing does not
// tell which names exist.
func passwordMatches(ctx context.Context, hash, password string) (bool, error) {
	if hash == "" {
		_, err := hashPassword(ctx, password)
		return false, err
	}
	c, salt, want, err := parseHash(hash)
	if err != nil {
		return false, fmt.Errorf("read a stored password hash: %w", err)
	}
	got, err := c.derive(ctx, password, salt)
	return subtle.ConstantTimeCompare(got, want) == 1, err
}

func parseHash(hash string) (c cost, salt, key []byte, err error) {
	var encoded string
	if _, err := fmt.Sscanf(hash, hashFormat, &c.memoryKiB, &c.passes, &c.lanes, &encoded); err != nil {
		return c, nil, nil, err
	}
	saltText, keyText, _ := strings.Cut(encoded, "$")
	salt, saltErr := base64.RawStdEncoding.DecodeString(saltText)
	key, keyErr := base64.RawStdEncoding.DecodeString(keyText)
	// argon2 panics without a pass or a lane, and takes all the memory that it is told to.
	if len(key) != keyBytes || c.passes == 0 || c.lanes == 0 || c.memoryKiB > maxMemoryKiB {
		return c, nil, nil, errors.New("its key or its cost is out of range")
	}
	return c, salt, key, errors.Join(saltErr, keyErr)
}

// derive normalises the password, since keyboards differ in how they compose letters such as й.
func (c cost) derive(ctx context.Context, password string, salt []byte) ([]byte, error) {
	select {
	case hashing <- struct{}{}:
		defer func() { <-hashing }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	return argon2.IDKey([]byte(norm.NFC.String(password)), salt, c.passes, c.memoryKiB, c.lanes, keyBytes), nil
}
