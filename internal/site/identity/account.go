package identity

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"time"

	"commentd/store"
)

// AccountPrefix and the digest of their token name the store's value that holds an Account as JSON.
const AccountPrefix = "moderator/"

const accountTokenPrefix = "m1."

// Account is a named moderator.
type Account struct {
	ID       string    `json:"id"`
	Name     string    `json:"name"`
	Role     string    `json:"role"`
	Channels []string  `json:"channels"`
	Time     time.Time `json:"time"`
}

// NewAccountToken returns a token and its digest. The token is too random for its digest to give it away.
func NewAccountToken() (token, digest string) {
	token = accountTokenPrefix + rand.Text() + rand.Text()
	return token, digestOf([]byte(token))
}

func digestOf(token []byte) string {
	digest := sha256.Sum256(token)
	return hex.EncodeToString(digest[:])
}

// TrustAccounts makes the Authority accept the tokens of a store's moderators. It must be called before the Authority is shared.
func (a *Authority) TrustAccounts(s *store.Store) { a.accounts = s }

func (a *Authority) verifyAccount(token []byte) (Caller, error) {
	text, err := a.accounts.Value(AccountPrefix + digestOf(token))
	if err != nil || text == "" {
		return Caller{}, cmp.Or(err, errors.New("it has been revoked, or was not issued by this site"))
	}
	var account Account
	if err := json.Unmarshal([]byte(text), &account); err != nil {
		return Caller{}, err
	}
	role, _ := ParseRole(account.Role)
	return Caller{Author: store.Author{ID: account.ID, Name: account.Name, Kind: store.Staff}, Vouched: true, Role: role, Channels: account.Channels}, nil
}
