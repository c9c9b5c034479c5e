-- +goose Up

-- The projects whose code a project's runs get to read. A change here comes with one to projects, which renews the roster.
create table project_siblings (
    project text not null references projects on delete cascade,
    sibling text not null references projects on delete cascade,
    primary key (project, sibling)
);
