-- +goose Up

-- Stems have keys of their own now, so the index reads the log again. An entry is found by its old keys until its turn comes.
-- Replacing the column empties every digest without writing a row.
alter table search_entries drop column digest, add column digest text not null default '';
update search_position set seq = 0;
