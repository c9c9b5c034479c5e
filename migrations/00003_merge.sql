-- +goose Up

-- What the tracker has done, and is about to do, in the forge of each task that has a merge request.
create table merge_states (
    task text primary key references tasks,
    project text not null,
    settled boolean not null default false, -- nothing is left to do in the forge
    state jsonb not null default '{}',
    version int not null default 0
);
create index merge_states_unsettled on merge_states (project) where not settled;

-- Pull requests opened by hand that the feed has spoken of.
create table merge_pulls (
    url text not null,
    notice text not null,
    primary key (url, notice)
);
