-- +goose Up

-- What each rework changed, beside the task's result, which describes the whole.
create table rounds (
    id bigint primary key generated always as identity,
    task text not null references tasks on delete cascade,
    revision text not null references revisions on delete cascade,
    member text not null,
    note text not null,
    at timestamptz not null
);
create index on rounds (task, id);
create index on rounds (revision);

-- A result that a person has asked to repeat no longer counts.
alter table checks add column retried boolean not null default false;

-- While a failed check is all that sent a revision back: a digest of what the revision then covered.
alter table revisions add column failed_as text not null default '';
update revisions set failed_as = 'unknown' where id in (select revision from checks where state = 'fail');
