package api

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"commentd/internal/site/identity"
	"commentd/internal/text/plaintext"
	"commentd/internal/writer"
	"commentd/store"
)

const maxAccountChannels = 100

type accountBody struct {
	Name     string   `json:"name"`
	Role     string   `json:"role"`
	Channels []string `json:"channels"`
	Reason   string   `json:"reason"`
}

func (b *accountBody) account() (a identity.Account, err error) {
	a = identity.Account{Role: cmp.Or(b.Role, identity.Moderator.String()), Channels: []string{}}
	if a.Name, err = cleanName(b.Name); err != nil {
		return a, err
	}
	switch role, _ := identity.ParseRole(a.Role); {
	case a.Name == "":
		return a, unacceptable("bad_name", "a moderator needs a name")
	case role < identity.Moderator:
		return a, unacceptable("bad_role", "role must be moderator or admin")
	case len(b.Channels) > maxAccountChannels || (role == identity.Admin && len(b.Channels) > 0):
		return a, unacceptable("bad_channels", "a moderator can be limited to %d channels at most, and an admin to none", maxAccountChannels)
	}
	for _, given := range b.Channels {
		channel, err := plaintext.Label(given)
		if err != nil || channel == "" {
			return a, unacceptable("bad_channels", "%.100q is not the name of a channel", given)
		}
		a.Channels = append(a.Channels, channel)
	}
	return a, nil
}

func (s *Server) addAccount(c call) error {
	var body accountBody
	if err := c.decode(&body); err != nil {
		return err
	}
	account, err := body.account()
	if err != nil {
		return err
	}
	by, err := c.staffFor(body.Reason)
	if err != nil {
		return err
	}
	token, digest := identity.NewAccountToken()
	if account, err = s.node.Writer.AddAccount(&writer.AddAccount{Time: time.Now(), Staff: by, Account: account, Digest: digest}); err != nil {
		return err
	}
	return c.sendValue(fasthttp.StatusCreated, struct {
		identity.Account
		Token string `json:"token"`
	}{account, token})
}

func (s *Server) listAccounts(c call) (err error) {
	accounts := []identity.Account{}
	scanErr := s.node.Store.Values(identity.AccountPrefix, "", func(v store.Value) bool {
		accounts = append(accounts, identity.Account{})
		err = json.Unmarshal([]byte(v.Text), &accounts[len(accounts)-1])
		return err == nil
	})
	if err = cmp.Or(err, scanErr); err != nil {
		return err
	}
	slices.SortFunc(accounts, func(a, b identity.Account) int { return strings.Compare(a.ID, b.ID) })
	return c.sendValue(fasthttp.StatusOK, map[string]any{"moderators": accounts})
}

// revokeAccount takes the id from the path, or the id or the name from the query or the body.
func (s *Server) revokeAccount(c call) error {
	var body struct {
		ID     string `json:"id"`
		Name   string `json:"name"`
		Reason string `json:"reason"`
	}
	if err := c.decode(&body); err != nil {
		return err
	}
	by, err := c.staffFor(body.Reason)
	if err != nil {
		return err
	}
	err = s.node.Writer.RevokeAccount(&writer.RevokeAccount{
		Time: time.Now(), Staff: by, ID: cmp.Or(c.id, string(c.param("id")), body.ID), Name: cmp.Or(string(c.param("name")), body.Name),
	})
	if err != nil {
		return err
	}
	return c.sendNothing(fasthttp.StatusNoContent)
}
