package main

// What --help says of each command, below its summary.

func (runCommand) Help() string {
	return `It creates the tables, and waits out the database's outages.

Examples:

	export COMMENTD_DSN='archiver:PASSWORD@tcp(db:3306)/commentd'
	archiver run --data /var/lib/commentd
	archiver run --data /var/lib/commentd --once --copy
	archiver run --data /var/lib/commentd --database-ca /etc/commentd/database-ca.pem`
}

func (verifyCommand) Help() string {
	return `It changes nothing, and exits with 1 if there is a difference.

Examples:

	export COMMENTD_DSN='reports:PASSWORD@tcp(db:3306)/commentd'
	archiver verify --data /var/lib/commentd`
}

func (restoreCommand) Help() string {
	return `The directory must be empty or missing. Ids and floors are kept; generated secrets are not. Whatever the archive had not reached is undone, erasures, removals and revocations too.

Examples:

	export COMMENTD_DSN='reports:PASSWORD@tcp(db:3306)/commentd'
	archiver restore --data /var/lib/commentd.new`
}
