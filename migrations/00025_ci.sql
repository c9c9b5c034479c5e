-- +goose Up

alter table projects add column ci_optional text[] not null default '{}';
alter table task_policies add column ci_optional text[], add column ci_optional_since bigint not null default 1;

alter table merge_requests
    add column ci_skipped jsonb, -- the jobs that did not run, once all the others have ended
    add column ci_since timestamptz, -- when a person last had CI run again, or chose to wait on
    add column ci_stale text[], -- the attempts that have been started again, and may still show
    add column ci_owed text[]; -- the contexts that are yet to be started again

-- A failed job of the forge's CI is kept as a check, with its log for the output.
alter table checks add column job text not null default '', add column url text not null default '';

-- A merge into the base branch whose CI is being watched.
create table base_watches (
    id bigint primary key generated always as identity,
    task text not null references tasks on delete cascade,
    project text not null references projects on delete cascade,
    commit text not null,
    since timestamptz not null, -- the merge, or while the branch is red its last move
    next_at timestamptz not null,
    red text[] not null default '{}', -- the contexts that it has turned red, once people were told
    tip text not null default '' -- the branch's commit that was last looked at, from then on
);
create index on base_watches (project, id);
create index on base_watches (task);
