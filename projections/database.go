package projections

import (
	"context"
	"database/sql"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"unicode"

	"google.golang.org/protobuf/proto"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

//go:embed schema/*.sql
var schemaFiles embed.FS

// rulesVersion must rise when the same journal would give different rows under an unchanged schema.
const rulesVersion = 2

const (
	readersMax  = 4
	busyTimeout = "busy_timeout(10000)"
)

var (
	errOutdated   = errors.New("it is of another release or another history")
	errUnreadable = errors.New("what is stored does not add up")
)

// database is the SQLite file: one connection that writes, and a few that read.
type database struct {
	writer  *connection
	readers chan *connection // The idle ones.
	all     []*connection
}

// connection runs one goroutine's queries, and prepares each of them once. No query takes a context:
// each is short, and watching a context would cost more than the query.
type connection struct {
	pool     *sql.DB // Of one.
	prepared map[string]*sql.Stmt
}

// openDatabase gives the file and the position that it has reached. It creates a missing file.
func openDatabase(path, epoch string) (*database, uint64, error) {
	// Made here, since SQLite would let others read it.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, 0, err
	}
	if err := file.Close(); err != nil {
		return nil, 0, err
	}
	db := &database{readers: make(chan *connection, readersMax)}
	// A power cut may lose the last transactions, which the journal then supplies again.
	db.writer, err = db.connect(path, "journal_mode(WAL)", "synchronous(NORMAL)", "secure_delete(true)", "temp_store(memory)", "cache_size(-65536)", "wal_autocheckpoint(16384)")
	for err == nil && len(db.readers) < readersMax {
		var reader *connection
		reader, err = db.connect(path, "query_only(true)", "temp_store(memory)", "cache_size(-16384)")
		db.readers <- reader
	}
	var position uint64
	if err == nil {
		position, err = db.readPosition(epoch)
	}
	if err != nil {
		return nil, 0, errors.Join(err, db.close())
	}
	return db, position, nil
}

func (db *database) connect(path string, pragmas ...string) (*connection, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	query := url.Values{"_pragma": append([]string{busyTimeout}, pragmas...)}
	query.Set("vfs", "unix-excl") // No other process may use the file, which spares each query its locking calls.
	pool, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: filepath.ToSlash(path), OmitHost: true, RawQuery: query.Encode()}).String())
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(1)
	conn := &connection{pool: pool, prepared: map[string]*sql.Stmt{}}
	db.all = append(db.all, conn)
	return conn, nil
}

func (db *database) readPosition(epoch string) (position uint64, err error) {
	var schema []byte
	files, _ := schemaFiles.ReadDir("schema") // What is embedded can be read.
	for _, file := range files {
		statements, _ := schemaFiles.ReadFile("schema/" + file.Name())
		schema = append(schema, statements...)
	}
	// To take a message out of the search index, its words must come out as they went in.
	want := int32(crc32.ChecksumIEEE(fmt.Append(nil, schema, rulesVersion, unicode.Version)) | 1) // Never 0, which is a new file.
	var found int32
	if _, err := db.writer.one("PRAGMA user_version", nil, &found); err != nil {
		return 0, err
	}
	if found == 0 {
		_, err := db.writer.pool.ExecContext(context.Background(),
			fmt.Sprintf("BEGIN; %s; INSERT INTO progress (epoch, position) VALUES (?, 0); PRAGMA user_version = %d; COMMIT", schema, want), epoch)
		return 0, err
	}
	if found != want {
		return 0, errOutdated
	}
	if ok, err := db.writer.one("SELECT position FROM progress WHERE epoch = ?", []any{epoch}, &position); err != nil || ok {
		return position, err
	}
	return 0, errOutdated
}

func (db *database) close() error {
	var err error
	for _, conn := range slices.Backward(db.all) { // The writer last, so that it can fold the log in.
		err = errors.Join(err, conn.pool.Close())
	}
	return err
}

func removeDatabase(path string) error {
	// The main file goes first: SQLite discards a log that has none.
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if err := os.Remove(path + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// isCorrupt reports whether an error is cured by rebuilding the file.
func isCorrupt(err error) bool {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		code := failure.Code() & 0xff
		return code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB
	}
	return errors.Is(err, errUnreadable)
}

func (conn *connection) prepare(query string) (*sql.Stmt, error) {
	if statement, ok := conn.prepared[query]; ok {
		return statement, nil
	}
	statement, err := conn.pool.PrepareContext(context.Background(), query)
	if err == nil {
		conn.prepared[query] = statement // Closed with the pool.
	}
	return statement, err
}

// exec gives how many rows the query changed.
func (conn *connection) exec(query string, args ...any) (int64, error) {
	statement, err := conn.prepare(query)
	if err != nil {
		return 0, err
	}
	result, err := statement.ExecContext(context.Background(), args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// consistently runs several queries on one state of the file.
func (conn *connection) consistently(queries func() error) error {
	if _, err := conn.exec("BEGIN"); err != nil {
		return err
	}
	err := queries()
	_, endErr := conn.exec("COMMIT")
	return errors.Join(err, endErr)
}

// each scans every row into the same places, and calls visit after each. visit must not query.
func (conn *connection) each(query string, args []any, visit func() error, into ...any) error {
	statement, err := conn.prepare(query)
	if err != nil {
		return err
	}
	rows, err := statement.QueryContext(context.Background(), args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return errors.Join(errUnreadable, err)
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// one scans the only row, and reports whether there was one.
func (conn *connection) one(query string, args []any, into ...any) (found bool, err error) {
	err = conn.each(query, args, func() error { found = true; return nil }, into...)
	return found, err
}

// texts gives the one column of every row.
func (conn *connection) texts(query string, args ...any) (list []string, err error) {
	var text string
	err = conn.each(query, args, func() error { list = append(list, text); return nil }, &text)
	return list, err
}

// decoded scans a column of protobuf into a new message each time, and NULL as nil.
type decoded[M proto.Message] struct{ into *M }

func (d decoded[M]) Scan(column any) error {
	if column == nil {
		*d.into = *new(M)
		return nil
	}
	data, _ := column.([]byte)
	*d.into, _ = (*d.into).ProtoReflect().New().Interface().(M)
	return proto.Unmarshal(data, *d.into)
}

func decode[M proto.Message](into *M) sql.Scanner { return decoded[M]{into} }

func encode(message proto.Message) []byte {
	data, err := proto.MarshalOptions{}.MarshalAppend([]byte{}, message)
	if err != nil {
		panic(err) // It has already been through the journal.
	}
	return data
}

// jsonList gives a list as one argument, for json_each.
func jsonList[T string | int64](list []T) string {
	data, _ := json.Marshal(append([]T{}, list...)) // Strings and numbers always encode.
	return string(data)
}

// orNull stores an empty text as NULL, which a partial index leaves out.
func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}
