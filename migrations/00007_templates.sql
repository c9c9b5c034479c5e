-- +goose Up

create table templates (
    name text primary key,
    source text not null
);

-- A schedule is written in its template's source. This is how far it has come.
create table schedules (
    template text primary key references templates on delete cascade,
    author text not null references members, -- its tasks are made in this owner's name
    timing text not null, -- the cron expression and zone that next_run follows from
    next_run timestamptz not null,
    last_run timestamptz,
    last_task text not null default '',
    failure text not null default ''
);
