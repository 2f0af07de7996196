package archive

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

// Database is where an archive is, and how to log in there.
type Database struct{ config *mysql.Config }

// ParseDSN never quotes the DSN in an error: in one that is malformed, any part may be the password.
func ParseDSN(dsn string) (Database, error) {
	config, err := mysql.ParseDSN(dsn)
	if cause := faultOf(dsn, config, err); cause != "" {
		return Database{}, errors.New("the DSN " + cause + ": write it as USER:PASSWORD@tcp(HOST:3306)/DATABASE or USER:PASSWORD@unix(SOCKET)/DATABASE")
	}
	config.InterpolateParams, config.ClientFoundRows = true, true
	config.ParseTime, config.MultiStatements, config.AllowAllFiles, config.ColumnsWithAlias = false, false, false, false
	config.MaxAllowedPacket = 0 // ask the server
	config.Logger = &mysql.NopLogger{}
	config.Timeout = cmp.Or(config.Timeout, 10*time.Second)
	config.ReadTimeout = cmp.Or(config.ReadTimeout, 2*time.Minute)
	config.WriteTimeout = cmp.Or(config.WriteTimeout, 2*time.Minute)
	return Database{config}, config.Apply(mysql.Charset("utf8mb4", ""), mysql.TinyInt1IsBool(false))
}

func faultOf(dsn string, config *mysql.Config, err error) string {
	switch {
	case strings.HasPrefix(dsn, "mysql://") || strings.HasPrefix(dsn, "mariadb://"):
		return "is a URL"
	case !strings.Contains(dsn, "/"):
		return "names no database"
	case err != nil && (strings.Contains(err.Error(), "network") || strings.Contains(err.Error(), "invalid DSN")):
		return "has a malformed address, or no database after it"
	case err != nil:
		return "has a parameter with a wrong value"
	case !slices.Contains([]string{"tcp", "tcp4", "tcp6", "unix"}, config.Net):
		return "has neither tcp(…) nor unix(…) after the @"
	case config.DBName == "" || strings.Contains(config.DBName, "@"):
		return "names no database"
	}
	for name := range config.Params { // the driver would send these to the server as SQL
		if slices.Contains([]string{"user", "password", "passwd", "pwd"}, strings.ToLower(name)) {
			return "has the user or the password as a parameter"
		}
	}
	return ""
}

// String leaves out the password.
func (d Database) String() string {
	return fmt.Sprintf("%s@%s(%s)/%s", d.config.User, d.config.Net, d.config.Addr, d.config.DBName)
}
