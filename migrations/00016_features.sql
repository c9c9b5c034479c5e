-- +goose Up

alter table tasks
    add column feature boolean not null default false,
    add column landed boolean not null default false, -- a feature whose work has reached the base, so that it has parts no more
    add column resolves text, -- the commit of the base branch that it is to merge into its feature's branch
    add column reverts text references tasks,
    add column reverted_by text references tasks;

-- A task that depends on a part of a feature that it is not in also waits for that feature.
alter table dependencies add column implied boolean not null default false;

-- The tracker made it, so no agent's review is needed.
alter table revisions add column mechanical boolean not null default false;

alter table merge_requests add column merge_commit text not null default '';
update merge_requests set merge_commit = coalesce(journal #>> '{revision,commits,0}', '') where state = 'merged';
