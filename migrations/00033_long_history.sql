-- +goose Up

-- Without these, an agent's page and a list by label would read the whole history to find a few rows.
create index runs_member on runs (member, started_at);
create index tasks_labels on tasks using gin (labels) with (fastupdate = off) where labels <> '{}';
