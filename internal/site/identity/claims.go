package identity

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/golang-jwt/jwt/v5"

	"commentd/internal/text/plaintext"
)

const (
	audience = "commentd"
	// clockSkew is how far the CMS's clock may be ahead. It never lengthens a token's life.
	clockSkew = time.Minute
	// lastSecond ends the year 9999. Any time since 1978 is a larger number in milliseconds.
	lastSecond = 253_402_300_799
)

// decisiveClaims grant or limit a right, so a token that gives one of them twice has no single meaning.
var decisiveClaims = []string{"aud", "exp", "nbf", "sub", "role", "channels"}

// claims is a JWT's payload, by exact name. A claim that is null counts as absent.
type claims struct {
	jwt.RegisteredClaims // only to be a jwt.Claims, and never filled in
	values               map[string]jsontext.Value
}

// UnmarshalJSON stands in for encoding/json's, which ignores the case of names and lets the last of two win.
func (c *claims) UnmarshalJSON(payload []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(payload), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if start, err := decoder.ReadToken(); err != nil || start.Kind() != '{' {
		return errors.New("the claims must be a JSON object")
	}
	c.values = map[string]jsontext.Value{}
	for decoder.PeekKind() != '}' {
		token, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		name := token.String()
		if _, repeated := c.values[name]; repeated && slices.Contains(decisiveClaims, name) {
			return fmt.Errorf("it has %s twice", name)
		}
		value, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		c.values[name] = value.Clone()
	}
	return nil
}

func (c *claims) has(name string) bool { return c.values[name] != nil && c.values[name].Kind() != 'n' }

// text returns a claim that is a string, or a number as it is written. Anything else is "".
func (c *claims) text(name string) (text string) {
	value := c.values[name]
	if value.Kind() == '0' {
		return string(value)
	} else if json.Unmarshal(value, &text, jsontext.AllowInvalidUTF8(true)) != nil {
		return ""
	}
	return text
}

// validate refuses a token that is meant for another service or another time.
func (c *claims) validate(now time.Time) error {
	var audiences jwt.ClaimStrings
	if json.Unmarshal(c.values["aud"], &audiences) != nil || !slices.Contains(audiences, audience) {
		return fmt.Errorf("its audience, aud, must be %q", audience)
	}
	expires, err := c.time("exp")
	if err != nil {
		return err
	} else if !now.Before(expires) {
		return fmt.Errorf("it expired at %s", expires.Format(time.RFC3339))
	}
	if !c.has("nbf") {
		return nil
	}
	begins, err := c.time("nbf")
	if err == nil && begins.After(now.Add(clockSkew)) {
		return fmt.Errorf("its nbf is %s, which is still to come: check the clocks", begins.Format(time.RFC3339))
	}
	return err
}

func (c *claims) time(name string) (time.Time, error) {
	seconds, err := strconv.ParseFloat(c.text(name), 64)
	switch {
	case !c.has(name):
		return time.Time{}, fmt.Errorf("it has no %s", name)
	case err == nil && seconds >= 0 && seconds <= lastSecond:
		return time.Unix(int64(seconds), 0).UTC(), nil
	case seconds > lastSecond:
		return time.Time{}, fmt.Errorf("its %s is too large: it must be in seconds since 1970, not milliseconds", name)
	}
	return time.Time{}, fmt.Errorf("its %s must be a number of seconds since 1970", name)
}

// subject refuses text that is not Unicode, since mending it would give different readers one id.
func (c *claims) subject() (string, error) {
	if !c.has("sub") {
		return "", errors.New("it has no sub")
	}
	subject := c.text("sub")
	if subject == "" || !c.values["sub"].IsValid() {
		return "", errors.New("its sub must be a number, or a string in UTF-8 that is not empty")
	}
	return subject, nil
}

// channels returns nil for a role that has no limit. A limit that cannot be read is never taken for none.
func (c *claims) channels() (channels []string, err error) {
	if !c.has("channels") {
		for name := range c.values {
			if strings.EqualFold(name, "channels") && c.has(name) {
				return nil, fmt.Errorf("its %s must be spelled channels", name)
			}
		}
		return nil, nil
	}
	if json.Unmarshal(c.values["channels"], &channels) != nil || len(channels) == 0 {
		return nil, errors.New("its channels must be a list of one or more names, or be left out for the whole site")
	}
	for i, given := range channels {
		if channels[i], err = plaintext.Label(given); err != nil || channels[i] == "" {
			return nil, fmt.Errorf("%.60q in its channels is not the name of a channel", given)
		}
	}
	return channels, nil
}
