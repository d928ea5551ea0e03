package connector

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite" // The driver.
)

// secure_delete overwrites the text of finished messages. The folder's lock already excludes other
// processes, so exclusive locking only saves system calls.
const databaseOptions = "?_pragma=locking_mode(EXCLUSIVE)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=secure_delete(ON)"

// database is one SQLite connection whose waiting writers share a commit, and so a disk sync.
type database struct {
	path   string
	pool   *sql.DB
	conn   *sql.Conn
	jobs   chan job // At its bound, writers wait.
	done   chan struct{}
	onFail func(error)

	// Only the goroutine in serve touches these.
	statements map[string]*sql.Stmt
	err        error // The first failure. After it nothing more is written.
}

type job struct {
	change    func()
	flushWAL  bool
	committed chan error
}

func openDatabase(path string, onFail func(error)) (*database, error) {
	// SQLite would create the file readable by all. Its log takes the file's permissions.
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	file.Close()
	pool, err := sql.Open("sqlite", "file:"+url.PathEscape(filepath.ToSlash(path))+databaseOptions)
	if err != nil {
		return nil, err
	}
	conn, err := pool.Conn(context.Background())
	if err != nil {
		pool.Close()
		return nil, err
	}
	db := &database{
		path: path, pool: pool, conn: conn, onFail: onFail,
		jobs: make(chan job, 1024), done: make(chan struct{}), statements: map[string]*sql.Stmt{},
	}
	go db.serve()
	return db, nil
}

// write runs change in an immediate transaction and returns once that is on disk. Only a change may
// call exec and query, whose errors write reports.
func (db *database) write(change func()) error { return db.submit(job{change: change}) }

func (db *database) submit(j job) error {
	j.committed = make(chan error, 1)
	db.jobs <- j
	return <-j.committed
}

func (db *database) serve() {
	defer close(db.done)
	for first := range db.jobs {
		batch, flushWAL := gather(first, db.jobs), false
		db.exec("BEGIN IMMEDIATE")
		for _, j := range batch {
			j.change()
			flushWAL = flushWAL || j.flushWAL
		}
		db.exec("COMMIT")
		if flushWAL {
			db.exec("PRAGMA wal_checkpoint(TRUNCATE)")
		}
		for _, j := range batch {
			j.committed <- db.err
		}
	}
}

// ok records the first error, and reports whether there has been none.
func (db *database) ok(err error) bool {
	if err != nil && db.err == nil {
		db.err = fmt.Errorf("cannot use the queue %s: %w", db.path, err)
		db.onFail(db.err)
	}
	return db.err == nil
}

func (db *database) prepare(text string) *sql.Stmt {
	if db.err == nil && db.statements[text] == nil {
		if statement, err := db.conn.PrepareContext(context.Background(), text); db.ok(err) {
			db.statements[text] = statement
		}
	}
	return db.statements[text]
}

// exec reports whether the statement changed a row, and the key of the row that it inserted.
func (db *database) exec(text string, args ...any) (changed bool, key int64) {
	statement := db.prepare(text)
	if db.err != nil {
		return false, 0
	}
	result, err := statement.Exec(args...)
	if !db.ok(err) {
		return false, 0
	}
	rows, _ := result.RowsAffected() // The driver cannot fail either call.
	key, _ = result.LastInsertId()
	return rows > 0, key
}

func (db *database) query(scan func(*sql.Rows) error, text string, args ...any) {
	statement := db.prepare(text)
	if db.err != nil {
		return
	}
	rows, err := statement.Query(args...)
	if !db.ok(err) {
		return
	}
	defer rows.Close()
	for rows.Next() && db.ok(scan(rows)) {
	}
	db.ok(rows.Err())
}

// close must follow the last write. It rolls back a transaction that failed.
func (db *database) close() {
	close(db.jobs)
	<-db.done
	for _, statement := range db.statements {
		statement.Close()
	}
	db.conn.Close()
	db.pool.Close()
}
