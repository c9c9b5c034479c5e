-- +goose Up

create table intakes (
    id text primary key,
    project text not null references projects on delete cascade,
    label text not null,
    format text not null check (format in ('json', 'alertmanager')),
    status text not null check (status in ('backlog', 'todo')),
    secret_hash bytea not null,
    paced_until timestamptz not null, -- when its requests so far would have ended, had they come at the steady rate
    received_at timestamptz,
    day text not null default '', -- the day that the next three are of
    made int not null default 0,
    told_capped boolean not null default false,
    told_truncated boolean not null default false,
    created_at timestamptz not null
);
create index on intakes (project, id);

-- Keys and texts stand here as hashes, so that erasing them from the task leaves no copy.
create table intake_tasks (
    task text primary key references tasks on delete cascade,
    intake text references intakes on delete set null,
    source text not null, -- the intake's label, which outlasts it
    key_hash text not null, -- empty for a report that nothing repeats
    shown_hash text not null, -- the report that the task or its thread shows
    written_hash text not null, -- the title and the description as the intake left them
    reports int not null,
    reported_at timestamptz not null,
    paced_until timestamptz not null, -- as for an intake, but of the changes to the task
    deferred jsonb -- the latest report, while it waits to be shown
);
create index on intake_tasks (intake, key_hash);
create index on intake_tasks (paced_until) where deferred is not null;

alter table projects
    add column issue_label text not null default '',
    add column issue_status text not null default '' check (issue_status in ('', 'backlog', 'todo'));

-- The key makes an issue one task, however many projects share its repository.
create table issue_tasks (
    repository text not null,
    number bigint not null,
    task text not null unique references tasks on delete cascade,
    url text not null,
    comments bigint[] not null default '{}', -- the ids of those that have reached the thread
    closed boolean not null default false, -- the tracker has closed it, and does not do so twice
    primary key (repository, number)
);

-- What a project has been told about its issues, and is not told again.
create table issue_notices (
    project text not null references projects on delete cascade,
    subject text not null,
    primary key (project, subject)
);
