package store

import "context"

// analyzeGrown finds the tables by their size on disk, which is current, unlike the counts that autovacuum goes by.
const analyzeGrown = `do $$
declare grown regclass;
begin
    for grown in select oid from pg_class
        where relnamespace = (select relnamespace from pg_class where oid = 'tasks'::regclass) and relkind = 'r'
            and pg_has_role(relowner, 'usage')
            and pg_relation_size(oid) / current_setting('block_size')::int > 2 * relpages + 10
    loop
        execute format('analyze (skip_locked) %s', grown);
    end loop;
end $$`

// AnalyzeGrown refreshes the statistics of each table that has doubled. A plan
// is cached until its table is analysed, and one that scans a small table would
// otherwise go on scanning until autovacuum comes round, a minute or more later.
func (db *DB) AnalyzeGrown(ctx context.Context) error {
	_, err := db.Exec(ctx, analyzeGrown)
	return err
}

// Replan goes before a statement that may make a small table large. The checks
// of its foreign keys are then planned for the table as it has become.
func (tx *Tx) Replan() { tx.Queue("discard plans") }
