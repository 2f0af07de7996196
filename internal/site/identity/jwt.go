package identity

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"commentd/internal/text/plaintext"
	"commentd/store"
)

const minJWTSecretBytes = 32

// cms is the system that signs readers in.
type cms struct {
	secret []byte
	salt   string
	parser *jwt.Parser
}

// TrustCMS makes the Authority accept a CMS's tokens. The salt keeps their subjects private.
// It must be called before the Authority is shared.
func (a *Authority) TrustCMS(secret, salt string) error {
	if len(secret) < minJWTSecretBytes {
		return fmt.Errorf("the secret has %d bytes, and needs %d or more", len(secret), minJWTSecretBytes)
	}
	a.cms = &cms{[]byte(secret), salt, jwt.NewParser(jwt.WithValidMethods([]string{"HS256"}), jwt.WithoutClaimsValidation())}
	return nil
}

// verify is exact about the claims that grant or limit a right, and takes what it can of the rest.
func (c *cms) verify(token string) (Caller, error) {
	if c == nil {
		return Caller{}, errors.New("this daemon has no COMMENTD_JWT_SECRET")
	}
	var given claims
	if _, err := c.parser.ParseWithClaims(token, &given, func(*jwt.Token) (any, error) { return c.secret, nil }); err != nil {
		return Caller{}, err
	}
	if err := given.validate(time.Now()); err != nil {
		return Caller{}, err
	}
	subject, err := given.subject()
	if err != nil {
		return Caller{}, err
	}
	label := func(name string) string {
		return plaintext.Prefix(plaintext.Clean(given.text(name)), plaintext.MaxNameCharacters)
	}
	caller := Caller{
		Author:  store.Author{ID: Pseudonym(c.salt, "cms", subject), Name: label("name"), Region: label("region"), Kind: store.User},
		Vouched: true,
	}
	// A CMS's own roles, such as "subscriber" or a list, mean nothing here, and nor do a reader's channels.
	if caller.Role, _ = ParseRole(given.text("role")); caller.Role != Reader {
		if caller.Channels, err = given.channels(); err != nil {
			return Caller{}, err
		}
	}
	if caller.Role >= Moderator {
		caller.Kind = store.Staff
	}
	picture := given.text("picture")
	isWeb := strings.HasPrefix(picture, "https://") || strings.HasPrefix(picture, "http://")
	if isWeb && len(picture) <= plaintext.MaxURLBytes {
		caller.Picture = picture
	}
	return caller, nil
}
