package node

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"commentd/internal/storage/disk"
)

const lastBackupFile = "backup.json"

// lastBackup is what a good backup leaves in its source, for the daemon's metric.
type lastBackup struct {
	Began time.Time `json:"began"`
}

// RecordBackup notes when a good backup of dir began. It syncs nothing: losing the record only raises an alert.
func RecordBackup(dir string, began time.Time) error {
	content, err := json.Marshal(lastBackup{began.UTC()})
	if err != nil {
		return err
	}
	path := filepath.Join(dir, lastBackupFile)
	temp := path + disk.TempSuffix
	if err = os.WriteFile(temp, content, 0o600); err == nil {
		err = os.Chmod(temp, 0o644) // so that the daemon can read it even if root took the backup
	}
	if err == nil {
		return os.Rename(temp, path)
	}
	if removeErr := os.Remove(temp); !errors.Is(removeErr, fs.ErrNotExist) {
		err = errors.Join(err, removeErr)
	}
	return err
}

// lastBackupMetric is there from the first start, so that an alert also finds a site that has never been backed up.
func (n *Node) lastBackupMetric() prometheus.Collector {
	opts := prometheus.GaugeOpts{Name: "commentd_last_backup_timestamp_seconds", Help: "When the last good backup began, or 0 if none is known."}
	return prometheus.NewGaugeFunc(opts, func() float64 {
		var last lastBackup
		content, err := disk.ReadFile(n.fs, filepath.Join(n.Dir, lastBackupFile))
		if err != nil || json.Unmarshal(content, &last) != nil {
			return 0
		}
		return float64(max(last.Began.Unix(), 0))
	})
}
