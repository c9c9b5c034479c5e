-- +goose Up

-- The report reads only what happened in its period, however long the history is.
create index events_merged on events (at) where type = 'mr_merged';
create index reviews_rejected on reviews (at) where verdict = 'reject';
create index runs_ended on runs (ended_at) where ended_at is not null;

alter table bridges
    add column report jsonb, -- when it posts the report
    add column report_from timestamptz not null default now(); -- no report is due before its hour was set or its room was chosen
