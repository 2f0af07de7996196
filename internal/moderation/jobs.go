package moderation

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"math"
	"slices"
	"time"

	"commentd/internal/disk"
	"commentd/internal/sleep"
	"commentd/internal/writer"
	"commentd/store"
)

// jobPatience is how long a request works on its job before it leaves the rest to the background.
const jobPatience = 5 * time.Second

// Outcome is what a job has come to.
type Outcome struct {
	Changed   int
	Conflicts []store.ID // the first of them
	Done      bool
}

// Work does as much of a new job as a request can wait for. Whatever stops it, the rest is done in the background.
func (d *Desk) Work(job *writer.Job) (o Outcome) {
	ctx, cancel := context.WithTimeout(context.Background(), jobPatience)
	defer cancel()
	_ = d.work(ctx, job, &o) // the background meets it again, and logs it
	return o
}

func (d *Desk) keepWorking(ctx context.Context) {
	leftAfter := d.opts.Every
	if d.opts.OnDuty != nil { // another node's request may have it
		leftAfter += jobPatience
	}
	for pause := d.opts.Every; sleep.For(ctx, pause); {
		if d.opts.OnDuty != nil && !d.opts.OnDuty() {
			continue
		}
		var jobs []*writer.Job
		var malformed error
		err := d.store.Values(writer.JobPrefix, "", func(v store.Value) bool {
			job := new(writer.Job)
			malformed = errors.Join(malformed, json.Unmarshal([]byte(v.Text), job))
			// A new one is about to be taken up by its request.
			if started, valid := writer.TimeOf(job.ID); valid && time.Since(time.UnixMicro(started)).Abs() >= leftAfter {
				jobs = append(jobs, job)
			}
			return len(jobs) < 100
		})
		for _, job := range jobs {
			err = errors.Join(err, d.work(ctx, job, new(Outcome)))
		}
		if pause, err = d.opts.Every, errors.Join(err, malformed); err != nil && ctx.Err() == nil {
			slog.Warn("a ban's or an erasure's work on comments will be tried again", "error", err)
			pause *= 10
		}
	}
}

func (d *Desk) work(ctx context.Context, job *writer.Job, o *Outcome) (err error) {
	if _, taken := d.working.LoadOrStore(job.ID, true); taken {
		return nil
	}
	defer d.working.Delete(job.ID)
	if job.Kind == writer.Reinstating {
		err = d.reinstate(ctx, job, o)
	} else {
		err = d.remove(ctx, job, o)
	}
	if err == nil && job.Kind == writer.Erasing {
		err = d.eraseReasons(ctx, job)
	}
	if err == nil {
		_, err = d.writer.Step(&writer.Step{Time: time.Now(), Job: *job})
	}
	if o.Done = err == nil || errors.Is(err, writer.ErrJobEnded); o.Done {
		return nil
	}
	return err
}

// remove does a job that is Removing or Erasing.
func (d *Desk) remove(ctx context.Context, job *writer.Job, o *Outcome) (err error) {
	started, _ := writer.TimeOf(job.ID)
	var ids []store.ID
	step := func() {
		if err = ctx.Err(); err == nil && len(ids) > 0 {
			var changed int
			changed, err = d.writer.Step(&writer.Step{Time: time.Now(), Job: *job, IDs: ids})
			o.Changed, ids = o.Changed+changed, nil
		}
	}
	visit := func(r store.Ref) bool {
		var due bool
		if due, err = d.isDue(job, started, r); due {
			if ids = append(ids, r.ID); len(ids) == writer.MaxStepIDs {
				step()
			}
		}
		err = cmp.Or(err, ctx.Err())
		return err == nil
	}
	var scanErr error
	if job.Range.IsValid() {
		scanErr = d.writer.Addresses().Within(job.Range, visit)
	} else if scanErr = d.views.Settle(ctx); scanErr == nil && job.Author != "" {
		scanErr = d.views.Comments(job.Author, everything, visit)
	}
	if err = cmp.Or(err, scanErr); err == nil {
		step()
	}
	return err
}

// eraseReasons takes what an author wrote in reports.
func (d *Desk) eraseReasons(ctx context.Context, job *writer.Job) error {
	var reported []store.ID
	if err := d.store.ReasonsBy(job.Author, func(id store.ID) bool { reported = append(reported, id); return true }); err != nil {
		return err
	}
	for ids := range slices.Chunk(reported, writer.MaxStepIDs) {
		_, err := d.writer.Step(&writer.Step{Time: time.Now(), Job: *job, Reported: ids})
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// isDue spares what was posted after a job began. A ban also spares the staff, and what a moderator has decided since.
func (d *Desk) isDue(job *writer.Job, started int64, r store.Ref) (bool, error) {
	c, _, err := d.store.Get(r.ID)
	if disk.IsDamage(err) { // the text may be all that is damaged, and the writer needs only the index
		found, indexErr := d.store.Summaries(r.Slot, r.Floor, 1)
		if len(found) == 0 {
			slog.Error("a damaged comment was left as it is", "id", r.String(), "job", job.Kind, "error", indexErr)
		}
		return len(found) > 0, nil
	} else if errors.Is(err, store.ErrNotFound) {
		return false, nil
	} else if err != nil || (r.Time > started && c.Origin.ID == "") {
		return false, err
	} else if job.Kind == writer.Erasing {
		return !c.Erased, nil
	}
	decidedSince := c.Decision != nil && c.Decision.Time.UnixMicro() > started
	return (c.Status == store.Approved || c.Status == store.Pending) && c.Author.Kind != store.Staff && !decidedSince, nil
}

// reinstate undoes each of a ban's steps, which lie in the audit trail between the ban and its undoing.
func (d *Desk) reinstate(ctx context.Context, job *writer.Job, o *Outcome) (err error) {
	banned, _ := writer.TimeOf(job.Ban)
	scanErr := d.store.AuditTrail(banned+1, math.MaxInt64, true, func(entry store.AuditEntry) bool {
		if writer.Undoable(entry) && writer.DetailOf(entry).Ban == job.Ban {
			var undone writer.Undone
			undone, err = d.writer.Undo(&writer.Undo{Time: time.Now(), Staff: job.Staff, Entry: entry})
			if o.Changed += undone.Changed; len(o.Conflicts) < writer.MaxStepIDs {
				o.Conflicts = append(o.Conflicts, undone.Conflicts...)
			}
		}
		err = cmp.Or(err, ctx.Err())
		return err == nil
	})
	return cmp.Or(err, scanErr)
}
