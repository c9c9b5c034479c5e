package backup

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
)

// portableText makes COPY's text the same whatever a database's defaults, and lets a long copy finish.
const portableText = `set local datestyle = iso; set local intervalstyle = postgres; set local extra_float_digits = 3;
	set local client_encoding = utf8; set local statement_timeout = 0; set local idle_in_transaction_session_timeout = 0`

type table struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
}

func (t table) columnList() string {
	quoted := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		quoted[i] = quote(column)
	}
	return strings.Join(quoted, ", ")
}

type sequence struct {
	Name string `json:"name"`
	// Last is nil until the sequence is first used.
	Last *int64 `json:"last"`
}

// listTables lists the current schema's tables, but for those that goose and River keep for themselves.
func listTables(ctx context.Context, tx pgx.Tx) ([]table, error) {
	return collect(ctx, tx, pgx.RowToStructByPos[table], `
		select c.relname::text, array_agg(a.attname::text order by a.attnum)
		from pg_class c
		join pg_namespace n on n.oid = c.relnamespace
		join pg_attribute a on a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped and a.attgenerated = ''
		where n.nspname = current_schema() and c.relkind = 'r' and c.relname !~ '^(goose|river)_'
		group by c.relname order by c.relname`)
}

func listSequences(ctx context.Context, tx pgx.Tx) ([]sequence, error) {
	return collect(ctx, tx, pgx.RowToStructByPos[sequence], `
		select sequencename::text, last_value from pg_sequences
		where schemaname = current_schema() and sequencename !~ '^(goose|river)_' order by 1`)
}

// setSequences also makes the sequences that no migration does: each project has one.
func setSequences(ctx context.Context, tx pgx.Tx, sequences []sequence) error {
	for _, s := range sequences {
		// After a restart, setval too is undone by a rollback.
		name := quote(s.Name)
		if _, err := tx.Exec(ctx, "create sequence if not exists "+name+"; alter sequence "+name+" restart"); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, "select setval($1::text::regclass, $2)", name, s.Last); err != nil {
			return err
		}
	}
	return nil
}

// refill empties tables and lets fill write them in any order: triggers are
// off meanwhile, and foreign keys are checked at the end.
func refill(ctx context.Context, tx pgx.Tx, tables []table, fill func(table) error) error {
	var before, after, names []string
	for _, t := range tables {
		names = append(names, quote(t.Name))
		before = append(before, "alter table "+quote(t.Name)+" disable trigger user")
		after = append(after, "alter table "+quote(t.Name)+" enable trigger user")
	}
	keys, err := collect(ctx, tx, pgx.RowToStructByPos[struct{ Drop, Add string }], `
		select format('alter table %s drop constraint %I', conrelid::regclass, conname),
		       format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid))
		from pg_constraint where contype = 'f' and conrelid = any($1::text[]::regclass[])`, names)
	if err != nil {
		return err
	}
	for _, key := range keys {
		before, after = append(before, key.Drop), append(after, key.Add)
	}
	if _, err := tx.Exec(ctx, strings.Join(before, ";")+"; truncate "+strings.Join(names, ", ")); err != nil {
		return err
	}
	for _, t := range tables {
		if err := fill(t); err != nil {
			return err
		}
	}
	_, err = tx.Exec(ctx, strings.Join(after, ";"))
	return err
}

// collect never prepares its query, since the same names lead to other tables as the search path changes.
func collect[T any](ctx context.Context, tx pgx.Tx, scan pgx.RowToFunc[T], query string, args ...any) ([]T, error) {
	rows, err := tx.Query(ctx, query, append([]any{pgx.QueryExecModeExec}, args...)...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, scan)
}

func quote(parts ...string) string { return pgx.Identifier(parts).Sanitize() }
