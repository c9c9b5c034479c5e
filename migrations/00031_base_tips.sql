-- +goose Up

-- What a project's merge queue knows of its base branch, so that a merge does not overtake the jobs that run there.
create table base_tips (
    project text primary key references projects on delete cascade,
    commit text not null,
    since timestamptz not null, -- when the branch was first seen at that commit
    overdue text[] not null default '{}' -- the contexts that were awaited in vain, and have not ended since
);
