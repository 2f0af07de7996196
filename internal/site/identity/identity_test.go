package identity_test

import (
	"net/url"
	"strings"
	"testing"

	"commentd/internal/site/identity"
	"commentd/store"
)

func TestAGuestIsKnownWhereverTheSecretIs(t *testing.T) {
	ids := map[string]bool{}
	for _, name := range []string{"", "小王", "小王", "admin"} {
		guest := identity.NewGuest(name)
		token := identity.New("admin-token", "secret").GuestToken(guest)
		buffer := []byte(token)
		caller, err := identity.New("another", "secret").Identify(buffer)
		clear(buffer)
		if want := (store.Author{ID: guest.ID, Name: name, Kind: store.Guest}); err != nil || caller.Author != want || caller.Role != identity.Reader {
			t.Errorf("got %+v, %v; want %+v", caller, err, want)
		}
		if ids[guest.ID] || url.QueryEscape(token+guest.ID) != token+guest.ID {
			t.Errorf("the id %s is not new, or it or the token %s is not URL-safe", guest.ID, token)
		}
		ids[guest.ID] = true
	}
}

func TestAlteredAndForeignTokensAreRefused(t *testing.T) {
	a, guest := identity.New("admin-token", "secret"), identity.NewGuest("小王")
	token := a.GuestToken(guest)
	bad := []string{identity.New("admin-token", "other").GuestToken(guest), token + "A", "secret", "admin-toke", "admin-token "}
	for i := range len(token) {
		altered := []byte(token)
		altered[i] ^= 1
		bad = append(bad, token[:i], string(altered))
	}
	for _, token := range bad {
		if caller, err := a.Identify([]byte(token)); err == nil {
			t.Errorf("%q is %+v", token, caller)
		}
	}
}

func TestTheAdminsTokenMayLookLikeAnything(t *testing.T) {
	for _, token := range []string{"admin-token", "g1.like-a-guests"} {
		if caller, err := identity.New(token, "secret").Identify([]byte(token)); err != nil || caller.Role != identity.Admin || caller.Kind != store.Staff {
			t.Errorf("%s is %+v, %v", token, caller, err)
		}
	}
}

func TestAnEmptyTokenIsNeverTheAdmins(t *testing.T) {
	if caller, err := identity.New("", "secret").Identify(nil); err == nil {
		t.Errorf("got %+v", caller)
	}
}

func TestPseudonymsAreStableAndDependOnEveryPart(t *testing.T) {
	seen := map[string]bool{}
	for _, p := range [][3]string{{"salt", "wp", "wang"}, {"other", "wp", "wang"}, {"salt", "cms", "wang"}, {"salt", "wp", "li"}, {"salt", "wpw", "ang"}} {
		id := identity.Pseudonym(p[0], p[1], p[2])
		if seen[id] || strings.Contains(id, p[2]) {
			t.Errorf("%v gives %s", p, id)
		}
		seen[id] = true
	}
	// Pseudonyms are stored, so a change would split every author in two.
	if got, want := identity.Pseudonym("salt", "wp", "wang"), "udjag0PxYzj9ZFGJs"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
