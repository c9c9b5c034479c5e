-- +goose Up

-- The branch from which a person last submitted. The column source moves on to the tracker's own branch.
alter table merge_requests add column submitted_branch text not null default '';
