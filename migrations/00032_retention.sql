-- +goose Up

-- How many days routine events are kept. With 0 they are kept for good.
create table retention (days integer not null);
insert into retention values (0);

-- How far compaction has come. It stands apart from log_head, which every writer needs.
create table compaction (
    scanned bigint not null, -- no routine event is left up to this seq
    scanned_at timestamptz, -- the time of that event
    last_removed bigint not null, -- a cursor before this seq has missed something
    removed bigint not null
);
insert into compaction values (0, null, 0, 0);

-- What a task's removed runs had cost.
create table retired_costs (
    task text primary key references tasks on delete cascade,
    cost_usd numeric not null
);

create index runs_retirable on runs (ended_at) where kind <> 'work' and ended_at is not null;

alter table asks drop constraint asks_run_fkey, add foreign key (run) references runs on delete set null;
alter table corrections drop constraint corrections_run_fkey, add foreign key (run) references runs on delete cascade;
alter table transcripts drop constraint transcripts_run_fkey, add foreign key (run) references runs on delete cascade;

alter table origins add column at timestamptz not null default now();
