-- +goose Up

-- A file's history is its rows that are not drafts. An attachment has version 0, and no history.
create unique index files_history on files (project, path, version) where version > 0 and not draft;
create index files_content on files (sha256);

-- The current version at each path. The C collation makes a folder one range of the key.
create table file_tree (
    project text not null,
    path text collate "C" not null,
    file text not null references files,
    primary key (project, path)
);

-- What each draft was written for.
create table file_drafts (
    file text primary key references files,
    task text not null, -- empty until a submission names it
    path text collate "C" not null,
    base text not null, -- the file that it replaces, if any
    open boolean not null default true, -- neither published nor replaced by a later draft
    conflicted boolean not null default false -- its author was told that base is no longer current
);
create unique index file_drafts_task on file_drafts (task, path) where task <> '' and open;

-- Content that was stored ahead of its row. Only this is ever deleted from storage, so a
-- server that is pointed at the wrong directory or bucket destroys nothing.
create table file_uploads (
    sha256 text primary key,
    at timestamptz not null default now()
);
