package identity

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/golang-jwt/jwt/v5"

	"commentd/internal/plaintext"
	"commentd/store"
)

const minJWTSecretBytes = 32

// cms is the system that signs readers in.
type cms struct {
	secret []byte
	salt   string
	parser *jwt.Parser
}

type claims struct {
	jwt.RegisteredClaims
	Subject  subject  `json:"sub"`
	Name     string   `json:"name"`
	Picture  string   `json:"picture"`
	Region   string   `json:"region"`
	Role     string   `json:"role"`
	Channels []string `json:"channels"`
}

// subject may be a number, as the ids of most systems' users are.
type subject string

func (s *subject) UnmarshalJSON(value []byte) error {
	if value[0] >= '0' && value[0] <= '9' {
		*s = subject(value)
		return nil
	}
	return json.Unmarshal(value, (*string)(s))
}

// TrustCMS makes the Authority accept a CMS's tokens. The salt keeps their subjects private.
// It must be called before the Authority is shared.
func (a *Authority) TrustCMS(secret, salt string) error {
	if len(secret) < minJWTSecretBytes {
		return fmt.Errorf("the secret has %d bytes, and needs %d or more", len(secret), minJWTSecretBytes)
	}
	a.cms = &cms{[]byte(secret), salt, jwt.NewParser(jwt.WithValidMethods([]string{"HS256"}), jwt.WithAudience("commentd"), jwt.WithExpirationRequired())}
	return nil
}

func (c *cms) verify(token string) (Caller, error) {
	if c == nil {
		return Caller{}, errors.New("this daemon has no COMMENTD_JWT_SECRET")
	}
	var given claims
	if _, err := c.parser.ParseWithClaims(token, &given, func(*jwt.Token) (any, error) { return c.secret, nil }); err != nil {
		return Caller{}, err
	}
	if given.Subject == "" {
		return Caller{}, errors.New("it has no sub")
	}
	label := func(text string) string { return plaintext.Prefix(plaintext.Clean(text), plaintext.MaxNameCharacters) }
	caller := Caller{
		Author:  store.Author{ID: Pseudonym(c.salt, "cms", string(given.Subject)), Name: label(given.Name), Region: label(given.Region), Kind: store.User},
		Vouched: true, Channels: given.Channels,
	}
	caller.Role, _ = ParseRole(given.Role) // a CMS's own roles, such as "subscriber", mean nothing here
	if caller.Role >= Moderator {
		caller.Kind = store.Staff
	}
	isWeb := strings.HasPrefix(given.Picture, "https://") || strings.HasPrefix(given.Picture, "http://")
	if isWeb && len(given.Picture) <= plaintext.MaxURLBytes {
		caller.Picture = given.Picture
	}
	return caller, nil
}
