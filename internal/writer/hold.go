package writer

import (
	"maps"
	"slices"
	"strings"

	"commentd/internal/site/settings"
	"commentd/store"
)

// heldForAttr is the attribute of a comment that says why it was held, a reason a line.
const heldForAttr = "held_for"

// HeldFor returns the reasons why a comment was last held for review.
func HeldFor(c *store.Comment) []string {
	return strings.FieldsFunc(c.Attrs[heldForAttr], func(r rune) bool { return r == '\n' })
}

// holds adds the reasons that lie in the settings to those that the filters found. Nothing holds the staff.
func holds(found []string, site *settings.Settings, thread *store.Thread, author store.AuthorKind) []string {
	switch found = slices.Clip(found); {
	case author == store.Staff:
		return nil
	case site.HoldAll:
		return append(found, "hold_all")
	case site.ReviewsFirst(thread):
		return append(found, "pre_moderation")
	}
	return found
}

// withHolds returns attributes that also give the reasons, if there are any.
func withHolds(attrs map[string]string, reasons []string) map[string]string {
	if len(reasons) == 0 {
		return attrs
	}
	with := map[string]string{}
	maps.Copy(with, attrs)
	with[heldForAttr] = strings.Join(reasons, "\n")
	return with
}
