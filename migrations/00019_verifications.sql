-- +goose Up

-- What verified each acceptance criterion, by the word of whoever last submitted the task.
create table verifications (
    task text primary key references tasks on delete cascade,
    revision text not null references revisions on delete cascade,
    -- The criteria as they read then, and one answer for each of the first so many.
    criteria text[] not null,
    answers text[] not null
);
create index on verifications (revision);
