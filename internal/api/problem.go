package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/valyala/fasthttp"

	"commentd/internal/cluster"
	"commentd/internal/disk"
	"commentd/internal/moderation"
	"commentd/internal/pages"
	"commentd/internal/settings"
	"commentd/internal/table"
	"commentd/internal/views"
	"commentd/internal/writer"
	"commentd/store"
)

// problem is an error as a client sees it (RFC 9457). Its detail never holds a path of this machine.
type problem struct {
	Status int    `json:"status"`
	Title  string `json:"title"`
	Code   string `json:"code"`
	Detail string `json:"detail"`

	retryAfter int // seconds
}

func (p *problem) Error() string { return p.Detail }

func refusal(status int, code, format string, args ...any) *problem {
	return &problem{Status: status, Title: fasthttp.StatusMessage(status), Code: code, Detail: fmt.Sprintf(format, args...)}
}

// malformed refuses a request that cannot be understood.
func malformed(code, format string, args ...any) *problem {
	return refusal(fasthttp.StatusBadRequest, code, format, args...)
}

// unacceptable refuses a request that is understood, and breaks a rule.
func unacceptable(code, format string, args ...any) *problem {
	return refusal(fasthttp.StatusUnprocessableEntity, code, format, args...)
}

// explained gives the errors of other packages that need no more than a status and a code.
var explained = []struct {
	err    error
	status int
	code   string
}{
	{store.ErrNotFound, fasthttp.StatusNotFound, "not_found"},
	{store.ErrFull, fasthttp.StatusConflict, "thread_full"},
	{writer.ErrBadParent, fasthttp.StatusUnprocessableEntity, "bad_parent"},
	{writer.ErrKeyReused, fasthttp.StatusUnprocessableEntity, "idempotency_key_reused"},
	{writer.ErrUnknownThread, fasthttp.StatusNotFound, "unknown_thread"},
	{writer.ErrThreadClosed, fasthttp.StatusForbidden, "thread_closed"},
	{writer.ErrReadOnly, fasthttp.StatusForbidden, "read_only"},
	{writer.ErrOtherChannel, fasthttp.StatusForbidden, "other_channel"},
	{writer.ErrNotAuthor, fasthttp.StatusForbidden, "not_author"},
	{writer.ErrTooLate, fasthttp.StatusForbidden, "edit_window_closed"},
	{writer.ErrNotEditable, fasthttp.StatusConflict, "not_editable"},
	{writer.ErrAliasInUse, fasthttp.StatusConflict, "alias_in_use"},
	{writer.ErrBanned, fasthttp.StatusForbidden, "banned"},
	{writer.ErrUnknownBan, fasthttp.StatusNotFound, "not_found"},
	{writer.ErrUnknownModerator, fasthttp.StatusNotFound, "not_found"},
	{writer.ErrTooManyBans, fasthttp.StatusConflict, "too_many_bans"},
	{writer.ErrTooManyAccounts, fasthttp.StatusConflict, "too_many_moderators"},
	{writer.ErrTooManyPins, fasthttp.StatusConflict, "too_many_pins"},
	{writer.ErrTooManyWords, fasthttp.StatusUnprocessableEntity, "too_many_words"},
	{writer.ErrNameInUse, fasthttp.StatusConflict, "name_in_use"},
	{writer.ErrNotPinnable, fasthttp.StatusConflict, "not_pinnable"},
	{writer.ErrNotUndoable, fasthttp.StatusConflict, "not_undoable"},
	{moderation.ErrBlocked, fasthttp.StatusUnprocessableEntity, "blocked_text"},
	{settings.ErrInvalid, fasthttp.StatusUnprocessableEntity, "bad_setting"},
	{views.ErrBadCursor, fasthttp.StatusBadRequest, "bad_cursor"},
	{writer.ErrBusy, fasthttp.StatusServiceUnavailable, "busy"},
	{pages.ErrBusy, fasthttp.StatusServiceUnavailable, "busy"},
	{writer.ErrClosed, fasthttp.StatusServiceUnavailable, "stopping"},
}

// explain returns the problem for an error, and whether it is news to the operator.
func explain(err error) (p *problem, log bool) {
	if p, ok := errors.AsType[*problem](err); ok {
		return p, false
	}
	if trouble, ok := errors.AsType[*cluster.Trouble](err); ok { // the cluster has logged it
		return refusal(fasthttp.StatusServiceUnavailable, trouble.Code, "%s", trouble.Detail), false
	}
	for _, k := range explained {
		if errors.Is(err, k.err) {
			return refusal(k.status, k.code, "%v", err), false
		}
	}
	errno, isErrno := errors.AsType[syscall.Errno](err)
	damage, isDamage := errors.AsType[*disk.DamageError](err)
	reason, hasReason := errors.AsType[writer.Reason](err)
	unread, ofTable := errors.AsType[*table.ReadError](err)
	switch {
	case hasReason && isErrno:
		return refusal(fasthttp.StatusServiceUnavailable, "storage", "%v: %v: %v", writer.ErrStorage, reason, errno), false
	case hasReason:
		return refusal(fasthttp.StatusServiceUnavailable, "storage", "%v: %v", writer.ErrStorage, reason), false
	case errors.Is(err, writer.ErrStorage) && isErrno: // the writer has logged it
		return refusal(fasthttp.StatusServiceUnavailable, "storage", "%v: %v", writer.ErrStorage, errno), false
	case errors.Is(err, writer.ErrStorage):
		return refusal(fasthttp.StatusServiceUnavailable, "storage", "%v", writer.ErrStorage), false
	case ofTable && table.Damaged(unread.Cause):
		return refusal(fasthttp.StatusInternalServerError, "damaged", "the table %s is damaged, and the daemon's log says where", filepath.Base(unread.Dir)), true
	case isDamage:
		dir, file := filepath.Split(damage.Path) // a library's reason may repeat the path
		return refusal(fasthttp.StatusInternalServerError, "damaged", "the file %s is damaged at offset %d: %s",
			file, damage.Offset, strings.ReplaceAll(damage.Reason, dir, "")), true
	case isErrno:
		return refusal(fasthttp.StatusServiceUnavailable, "storage", "the data directory cannot be read: %v", errno), true
	}
	return refusal(fasthttp.StatusInternalServerError, "internal", "the request failed, and the daemon's log says why"), true
}

// refuse replaces whatever has been put in the reply.
func (c call) refuse(err error) {
	p, log := explain(err)
	if log {
		slog.Error("a request failed", "method", string(c.Method()), "path", string(c.Path()), "error", err)
	}
	c.Response.Reset()
	body, _ := json.Marshal(p) // strings and a number always encode
	_ = c.sendPrivate(p.Status, body)
	c.SetContentType("application/problem+json")
	switch p.Status {
	case fasthttp.StatusUnauthorized:
		c.Response.Header.Set(fasthttp.HeaderWWWAuthenticate, "Bearer")
	case fasthttp.StatusServiceUnavailable, fasthttp.StatusTooManyRequests:
		c.Response.Header.Set(fasthttp.HeaderRetryAfter, strconv.Itoa(max(p.retryAfter, 1)))
	}
}
