-- +goose Up

-- What each edit of a task replaced. A text that it left alone is null.
create table earlier_texts (
    task text not null references tasks on delete cascade,
    version int not null, -- the task's, after the edit
    title text,
    description text,
    acceptance text,
    replaced_by text not null,
    replaced_at timestamptz not null,
    primary key (task, version)
);

-- A renamed template takes its schedule along.
alter table schedules drop constraint schedules_template_fkey,
    add foreign key (template) references templates on update cascade on delete cascade;
