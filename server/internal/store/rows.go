package store

import "github.com/jackc/pgx/v5"

// PageBytes is about the most that one page of a list holds.
const PageBytes = 4 << 20

// CollectPage scans rows until they have passed a size. The rest are dropped as they arrive, and cut says that there were some.
func CollectPage[T any](rows pgx.Rows, bytes int, scan func(pgx.Row) (T, error)) (items []T, cut bool, err error) {
	defer rows.Close()
	for rows.Next() {
		if cut = bytes < 0; cut {
			break
		}
		for _, value := range rows.RawValues() {
			bytes -= len(value)
		}
		item, err := scan(rows)
		if err != nil {
			return nil, false, err
		}
		items = append(items, item)
	}
	rows.Close()
	return items, cut, rows.Err()
}

// batchRows ends its batch with its rows, which frees the connection for the next query.
type batchRows struct {
	pgx.Rows
	results pgx.BatchResults
}

func (r *batchRows) Next() bool {
	if r.Rows.Next() {
		return true
	}
	r.Close()
	return false
}

func (r *batchRows) Close() {
	r.Rows.Close()
	_ = r.results.Close() // Err reports the statement's failure, and the next query a broken connection
}

type firstRow struct {
	rows pgx.Rows
	err  error
}

func (r firstRow) Scan(dest ...any) error {
	if r.err != nil {
		return r.err
	}
	defer r.rows.Close()
	if !r.rows.Next() {
		if err := r.rows.Err(); err != nil {
			return err
		}
		return pgx.ErrNoRows
	}
	if err := r.rows.Scan(dest...); err != nil {
		return err
	}
	r.rows.Close()
	return r.rows.Err()
}
