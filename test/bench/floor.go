package main

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/holdfast-chat/holdfast/test/process"
)

// The floor is what a service on PostgreSQL would spend on the database alone: five commits a turn,
// with no network protocol, access check or push around them.
var (
	//go:embed floor_schema.sql
	floorSchema string
	//go:embed floor_turn.sql
	floorTurn string

	floorClients = []int{1, 8, 16, 32}
)

const floorSeconds = "5"

// findPostgres gives the folder of PostgreSQL's server programs: Debian's newest, or the one on PATH.
func findPostgres() (string, error) {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // The pattern is valid.
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(b, a)) })
	for _, candidate := range append(found, "initdb") {
		if path, err := exec.LookPath(candidate); err == nil {
			return filepath.Dir(path), nil
		}
	}
	return "", errors.New("the floor needs PostgreSQL's server programs, and initdb was not found: " +
		"install them (Debian: apt-get install postgresql), or pass --alone to measure only Holdfast")
}

// measureFloor runs turns in a new PostgreSQL cluster, and gives the best rate of any client count.
func measureFloor(ctx context.Context, programs string, texts corpus, out io.Writer) (best float64, err error) {
	dir, err := os.MkdirTemp("", "holdfast-floor-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	db, err := newCluster(programs, dir)
	if err != nil {
		return 0, err
	}
	if _, err := db.run(ctx, "", "initdb", "--username=postgres", "--auth=trust"); err != nil {
		return 0, err
	}
	defer func() {
		_, stopErr := db.run(context.WithoutCancel(ctx), "", "pg_ctl", "stop", "--mode=immediate")
		err = cmp.Or(err, stopErr)
	}()
	options := "-c listen_addresses=127.0.0.1 -c unix_socket_directories= -c shared_buffers=1GB -c max_wal_size=4GB"
	if _, err := db.run(ctx, "", "pg_ctl", "start", "--wait", "--log=log", "--options="+options); err != nil {
		return 0, err
	}
	script := floorSchema + "COPY texts (body) FROM stdin;\n" + strings.Join(texts, "\n") + "\n\\.\nSHOW server_version;\n"
	version, err := db.run(ctx, script, "psql", "--no-psqlrc", "--quiet", "--tuples-only", "--set=ON_ERROR_STOP=1")
	if err != nil {
		return 0, err
	}

	fmt.Fprintf(out, "sql-floor, PostgreSQL %s\n", strings.TrimSpace(version))
	for _, clients := range floorClients {
		report, err := db.run(ctx, floorTurn, "pgbench", "--no-vacuum", "--protocol=prepared", "--file=-", "--time="+floorSeconds,
			fmt.Sprintf("--client=%d", clients), fmt.Sprintf("--define=text_count=%d", len(texts)))
		if err != nil {
			return 0, err
		}
		var rate float64
		_, after, _ := strings.Cut(report, "\ntps = ")
		if _, err := fmt.Sscan(after, &rate); err != nil {
			return 0, fmt.Errorf("pgbench reported no rate:\n%s", report)
		}
		fmt.Fprintf(out, "  %2d at once: %5.0f turns/s\n", clients, rate)
		best = max(best, rate)
	}
	_, err = fmt.Fprintf(out, "sql-floor: %.0f turns/s\n", best)
	return best, err
}

// cluster runs PostgreSQL's programs against one folder and port, and no other.
type cluster struct {
	programs string
	dir      string
	port     string
	owner    *syscall.Credential // Set for root, as whom PostgreSQL refuses to run.
}

func newCluster(programs, dir string) (*cluster, error) {
	address, err := process.FreeAddress()
	if err != nil {
		return nil, err
	}
	c := &cluster{programs: programs, dir: dir}
	if _, c.port, err = net.SplitHostPort(address); err != nil || os.Geteuid() != 0 {
		return c, err
	}
	account, err := user.Lookup("postgres")
	if err != nil {
		return nil, fmt.Errorf("PostgreSQL does not run as root: %w", err)
	}
	uid, _ := strconv.Atoi(account.Uid) // Both are numbers on Unix.
	gid, _ := strconv.Atoi(account.Gid)
	c.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return c, os.Chown(dir, uid, gid)
}

func (c *cluster) run(ctx context.Context, input, program string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, filepath.Join(c.programs, program), args...)
	command.Dir, command.Stdin, command.SysProcAttr = c.dir, strings.NewReader(input), &syscall.SysProcAttr{Credential: c.owner}
	command.Env = append(slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "PG") }),
		"PGDATA=data", "PGHOST=127.0.0.1", "PGPORT="+c.port, "PGUSER=postgres", "PGDATABASE=postgres")
	return process.Output(command)
}
