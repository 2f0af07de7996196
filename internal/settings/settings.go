// Package settings holds the site's settings, which are stored, and changed through the API.
// They are described in docs/cms.md.
package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"commentd/internal/plaintext"
	"commentd/internal/threadkey"
)

// Name is that of the store's value. It holds a JSON object with the settings that have been set.
const Name = "settings"

// The rules of moderation.
const (
	ReviewAfter  = "post"
	ReviewBefore = "pre"
)

const maxListed = 1000

// ErrInvalid wraps the reason why a change was refused.
var ErrInvalid = errors.New("bad setting")

// Settings never change once they have been parsed.
type Settings struct {
	Guests            bool     `json:"guests"`
	ReadOnly          bool     `json:"read_only"`
	Moderation        string   `json:"moderation"`
	MaxText           int      `json:"max_text"`
	EditSeconds       int      `json:"edit_seconds"`
	PollSeconds       int      `json:"poll_seconds"`
	Origins           []string `json:"origins"`
	Routes            []Route  `json:"routes"`
	TrustReaderTitles bool     `json:"trust_reader_titles"`
	CMSThreadsOnly    bool     `json:"cms_threads_only"`
}

// Route gives the new threads whose keys have a prefix their channel and topics.
type Route struct {
	Prefix  string   `json:"prefix"`
	Channel string   `json:"channel,omitempty"`
	Topics  []string `json:"topics,omitempty"`
}

// Parse returns the settings that a stored text gives. An empty one gives the defaults.
func Parse(text string) (*Settings, error) {
	s := &Settings{Guests: true, Moderation: ReviewAfter, MaxText: 5000, EditSeconds: 300, PollSeconds: 15, Origins: []string{}, Routes: []Route{}}
	if text == "" {
		return s, nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(s)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("%w: %s cannot be this %s", ErrInvalid, mismatch.Field, mismatch.Value)
	} else if err != nil {
		return nil, fmt.Errorf("%w: %.200s", ErrInvalid, strings.TrimPrefix(err.Error(), "json: "))
	}
	if err := s.normalise(); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return s, nil
}

// Patch returns the text to store after a change, in which null puts a setting back to its default.
func Patch(text string, change map[string]json.RawMessage) (string, *Settings, error) {
	set := map[string]json.RawMessage{}
	if text != "" {
		if err := json.Unmarshal([]byte(text), &set); err != nil {
			return "", nil, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(change)) {
		isNamed := func(field reflect.StructField) bool { return field.Tag.Get("json") == name }
		if !slices.ContainsFunc(reflect.VisibleFields(reflect.TypeFor[Settings]()), isNamed) {
			return "", nil, fmt.Errorf("%w: there is none called %.50q", ErrInvalid, name)
		}
		if set[name] = change[name]; string(set[name]) == "null" {
			delete(set, name)
		}
	}
	patched, err := json.Marshal(set)
	if err != nil {
		return "", nil, err
	}
	s, err := Parse(string(patched))
	return string(patched), s, err
}

// normalise also checks.
func (s *Settings) normalise() (err error) {
	switch {
	case s.Moderation != ReviewAfter && s.Moderation != ReviewBefore:
		return errors.New("moderation must be post or pre")
	case s.MaxText < 1 || s.MaxText > 15_000: // more might not fit a request's body
		return errors.New("max_text must be from 1 to 15000")
	case s.EditSeconds < 0 || s.EditSeconds > 1e9:
		return errors.New("edit_seconds must be from 0 to 1000000000")
	case s.PollSeconds < 1 || s.PollSeconds > 86_400:
		return errors.New("poll_seconds must be from 1 to 86400")
	case len(s.Origins) > maxListed || len(s.Routes) > maxListed:
		return fmt.Errorf("origins and routes can have %d entries at most", maxListed)
	}
	for i, given := range s.Origins {
		origin, rest := originOf(given)
		if s.Origins[i] = origin; origin == "" || strings.Contains(origin, "*") || (rest != "" && rest != "/") {
			return fmt.Errorf("%.100q is not an origin, such as https://news.example.com", given)
		}
	}
	for i := range s.Routes {
		if err := s.Routes[i].normalise(); err != nil {
			return fmt.Errorf("the route for %.100q: %w", s.Routes[i].Prefix, err)
		}
	}
	return nil
}

func (r *Route) normalise() (err error) {
	// A prefix that is a URL is spelled as keys are, but a final slash still counts.
	if canonical, err := threadkey.Tracking(nil).Canonical(r.Prefix); err == nil && canonical != r.Prefix {
		r.Prefix = canonical + r.Prefix[len(strings.TrimSuffix(r.Prefix, "/")):]
	}
	if r.Channel, err = plaintext.Label(r.Channel); err == nil {
		r.Topics, err = plaintext.Topics(r.Topics)
	}
	return err
}

// RouteFor returns the route with the longest prefix of a key, or an empty one.
func (s *Settings) RouteFor(key string) (best Route) {
	for _, r := range s.Routes {
		if strings.HasPrefix(key, r.Prefix) && len(r.Prefix) >= len(best.Prefix) {
			best = r
		}
	}
	return best
}

// Allows reports whether an address is http(s), and on a site whose pages may write.
func (s *Settings) Allows(address string) bool {
	origin, _ := originOf(address)
	return origin != "" && (len(s.Origins) == 0 || slices.Contains(s.Origins, origin))
}

// originOf returns an address's origin as a browser sends it, or "" if it is not http(s).
func originOf(address string) (origin, path string) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return "", ""
	}
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPort), u.Path
}
