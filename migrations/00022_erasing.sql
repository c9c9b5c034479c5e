-- +goose Up

alter table projects add column archived boolean not null default false;

-- A deleted member keeps its row, so that nobody else gets the name under which its words stand.
alter table members add column deleted boolean not null default false, add check (disabled or not deleted);

update projects set responder = '' where responder in (select name from members where disabled);
update board set responder = '' where responder in (select name from members where disabled);

-- Content whose last row was erased, until storage has let go of it.
create table file_erasures (sha256 text primary key);

-- Erasing content changes its claim, by which an upload of the same content that is under way learns of it.
alter table file_uploads add column claim text not null default gen_random_uuid();

-- Without these, the check of each foreign key would read a whole table for every row that is deleted.
create index on tasks (revision) where revision is not null;
create index on tasks (condition_task) where condition_task is not null;
create index on tasks (reverts) where reverts is not null;
create index on tasks (reverted_by) where reverted_by is not null;
create index on revisions (task);
create index on runs (revision) where revision is not null;
create index on asks (run) where run is not null;
create index on asks (reply_run) where reply_run is not null;
create index on task_files (file);
create index on file_tree (file);
