package node

import (
	"fmt"
	"time"
)

// RestoreNotice tells an operator what follows from going back to an earlier time. The event is the
// start of a sentence that says what happened then.
func RestoreNotice(event string, then, now time.Time) string {
	return fmt.Sprintf("%s at %s, %s. Later comments are lost, and later erasures, removals, bans and revocations of "+
		"moderators' tokens are undone: erased and removed text is public again, and a revoked token works. Repeat them before the site is opened.",
		event, then.UTC().Format("2006-01-02 15:04:05 UTC"), describeAge(now.Sub(then)))
}

func describeAge(age time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case age < -time.Minute:
		return "which is ahead of this machine's clock"
	case age < 2*time.Minute:
		return fmt.Sprintf("%d seconds ago", max(age, 0)/time.Second)
	case age < 2*time.Hour:
		return fmt.Sprintf("%d minutes ago", age/time.Minute)
	case age < 2*day:
		return fmt.Sprintf("%d hours ago", age/time.Hour)
	}
	return fmt.Sprintf("%d days ago", age/day)
}
