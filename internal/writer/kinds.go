package writer

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"commentd/internal/identity"
	"commentd/internal/settings"
	"commentd/internal/wire"
	"commentd/store"
)

// Version is the newest version of the commands that this program knows. Whatever changes a decision, a
// command's fields or an event's bytes needs the next: see docs/formats/stream.md.
const Version = 2

// ErrNewerCommand stops a replica at a command that only a newer program can decide.
var ErrNewerCommand = errors.New("the stream has a command that is newer than this program: upgrade this node")

// kind is one type of command.
type kind struct {
	fields reflect.Type
	decide func(command any, t *turn) (result any, err error)
}

func kindOf[R any](example command[R]) kind {
	return kind{reflect.TypeOf(example).Elem(), func(c any, t *turn) (any, error) { return c.(command[R]).decide(t) }}
}

// kinds are numbered in the stream by their place here, so a new one goes last.
var kinds = []kind{
	kindOf[Posted](new(Post)),
	kindOf[store.Counts](new(Vote)),
	kindOf[nothing](new(Report)),
	kindOf[Posted](new(Edit)),
	kindOf[nothing](new(Withdraw)),
	kindOf[StatusResult](new(SetStatus)),
	kindOf[[]store.ID](new(Pin)),
	kindOf[Undone](new(Undo)),
	kindOf[store.Thread](new(DescribeThread)),
	kindOf[*settings.Settings](new(ChangeSettings)),
	kindOf[nothing](new(ChangeWords)),
	kindOf[Banned](new(AddBan)),
	kindOf[nothing](new(LiftBan)),
	kindOf[*Job](new(EraseAuthor)),
	kindOf[int](new(Step)),
	kindOf[identity.Account](new(AddAccount)),
	kindOf[nothing](new(RevokeAccount)),
	kindOf[ImportResult](new(Import)),
	kindOf[nothing](new(Restore)),
}

// Append encodes the command as a version that every node must know.
func (p *Proposal) Append(dst []byte, version int) []byte {
	fields := reflect.TypeOf(p.command).Elem()
	number := slices.IndexFunc(kinds, func(k kind) bool { return k.fields == fields })
	dst = le.AppendUint64(append(dst, byte(version), byte(number)), uint64(p.time.UnixMicro()))
	return wire.AppendValue(dst, p.command, version)
}

// streamed is a command that has been read from the stream. Even its sender decides this copy.
type streamed struct {
	request
	kind    *kind
	command any
	result  any
}

func (w *Writer) readCommands(encoded []byte) (commands []*streamed, err error) {
	r := wire.NewReader(encoded)
	for r.More() {
		version, number := int(r.Byte()), int(r.Byte())
		if version > w.opts.Version || number >= len(kinds) {
			return nil, fmt.Errorf("%w (kind %d of version %d, and it knows version %d)", ErrNewerCommand, number, version, w.opts.Version)
		}
		s := &streamed{kind: &kinds[number], command: reflect.New(kinds[number].fields).Interface()}
		s.time, s.version, s.decider = time.UnixMicro(int64(r.Fixed64())), version, s
		wire.ReadValue(&r, s.command, version)
		commands = append(commands, s)
	}
	return commands, r.Err()
}
