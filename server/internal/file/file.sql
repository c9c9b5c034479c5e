-- name: FileGet :one
select * from files where id = $1;

-- name: FileCurrent :one
select files.* from file_tree t join files on files.id = t.file where t.project = $1 and t.path = $2;

-- name: FileVersion :one
select * from files where project = $1 and path = $2 and version = @version::bigint and version > 0 and not draft;

-- name: FileVersions :many
select * from files
where project = @project and path = @path and version < @before::bigint and version > 0 and not draft
order by version desc limit @most::int;

-- name: FileLastVersion :one
select coalesce(max(version), 0)::int from files where project = $1 and path = $2 and version > 0 and not draft;

-- name: FileList :many
-- A task's drafts, and then its feature's, stand in for the files that they would replace.
select files.* from (
    select distinct on (path) path, file from (
        (select t.path, t.file, 2 as place from file_tree t
        where t.project = @project and t.path > @after::text and t.path >= @prefix::text and t.path < @prefix::text || chr(1114111)
        order by t.path limit @most::int)
        union all
        select d.path, d.file, case when d.conflicted then 3 when d.task = @task then 0 else 1 end from file_drafts d
        where d.task in (@task, @feature::text) and d.task <> '' and d.open and d.path > @after::text and starts_with(d.path, @prefix::text)
    ) candidates order by path, place
) listed join files on files.id = listed.file
order by listed.path limit @most::int;

-- name: FileInTheWay :one
-- A file where this path needs a folder, or one inside the folder that this path names.
select path from file_tree
where project = @project and (path = any(@folders::text[]) or (path > @path::text || '/' and path < @path::text || '0'))
limit 1;

-- name: FileInsert :one
insert into files (id, project, path, version, size, sha256, content_type, draft, created_by)
values ($1, $2, $3, $4, $5, $6, $7, $8, $9) returning *;

-- name: FilePublish :exec
with placed as (
    insert into file_tree (project, path, file) select f.project, f.path, f.id from files f where f.id = any(@ids::text[])
    on conflict (project, path) do update set file = excluded.file
), settled as (update file_drafts set open = false where file = any(@ids::text[]))
update files set draft = false, version = n.version
from (select unnest(@ids::text[]) as id, unnest(@versions::int[]) as version) n where files.id = n.id;

-- name: FilesRemove :exec
delete from file_tree where project = @project and path = any(@paths::text[]);

-- name: FilesInTheWay :one
-- A file that has one of these paths, or is in the way of one; see FileInTheWay.
select wanted::text, other.path from unnest(@paths::text[]) wanted, lateral (
    select t.path from file_tree t where t.project = @project and t.path = any(array(
        select left(wanted, n - 1) from generate_series(1, length(wanted) + 1) n where substr(wanted || '/', n, 1) = '/'))
    union all select t.path from file_tree t where t.project = @project and t.path > wanted || '/' and t.path < wanted || '0'
    limit 1
) other limit 1;

-- name: VersionsMove :many
-- One file may move to where another is leaving. Until VersionsRenumber, negative numbers keep their versions from colliding.
update files set path = move.new_path, version = -version
from (select unnest(@paths::text[]) as path, unnest(@new_paths::text[]) as new_path) move
where files.project = @project and files.path = move.path and version > 0 and not draft
returning id;

-- name: VersionsRenumber :many
-- The versions continue those of a deleted file that had the new path.
update files f set version = -f.version + (
    select coalesce(max(v.version), 0) from files v where v.project = f.project and v.path = f.path and v.version > 0 and not v.draft)
where f.id = any(@ids::text[])
returning f.id, f.version;

-- name: TaskGet :one
select key, project, coalesce(holder, '')::text as holder from tasks where key = upper(@key::text);

-- name: TasksHeld :many
select task::text from runs where member = $1 and project = $2 and kind = 'work' and ended_at is null;

-- name: DraftGet :one
select sqlc.embed(files), d.base, d.conflicted from file_drafts d join files on files.id = d.file
where d.task = $1 and d.task <> '' and d.open and d.path = $2;

-- name: DraftList :many
select sqlc.embed(files), d.base from file_drafts d join files on files.id = d.file
where d.task = $1 and d.task <> '' and d.open order by d.path;

-- name: DraftsSubmitted :many
-- Leaves out a draft that the submission named although it had been written again.
select sqlc.embed(files), d.base from task_files s join file_drafts d on d.file = s.file and d.task = s.task join files on files.id = d.file
where s.task = $1 and s.role = 'submitted' and (d.open or not files.draft or not exists (
    select from task_files o join file_drafts later on later.file = o.file join files f on f.id = o.file
    where o.task = s.task and o.role = s.role and later.task = s.task and later.path = d.path and f.created_at > files.created_at))
order by d.path;

-- name: DraftListToPublish :many
-- A submitted draft fits if the file that it replaces is still current, and no other is in its way; see FileInTheWay.
select sqlc.embed(files), d.task, d.base,
    (d.base = coalesce((select t.file from file_tree t where t.project = files.project and t.path = d.path), '')
        and not exists (select from file_tree t where t.project = files.project and t.path > d.path || '/' and t.path < d.path || '0')
        and not exists (select from file_tree t where t.project = files.project and t.path = any(array(
            select left(d.path, n - 1) from generate_series(1, length(d.path)) n where substr(d.path, n, 1) = '/'))))::boolean as fits,
    (select coalesce(max(version), 0) from files v
        where v.project = files.project and v.path = files.path and v.version > 0 and not v.draft)::int as last_version
from task_files s join file_drafts d on d.file = s.file and d.task = s.task and d.open join files on files.id = d.file
where s.task = any(@tasks::text[]) and s.role = 'submitted'
order by d.path;

-- name: DraftLoose :one
select d.path, d.base from file_drafts d join files on files.id = d.file
where d.file = $1 and d.task = '' and files.project = $2 and files.created_by = $3;

-- name: DraftInsert :exec
insert into file_drafts (file, task, path, base) values ($1, $2, $3, $4)
on conflict (file) do update set task = excluded.task;

-- name: DraftDrop :exec
update file_drafts set open = false where task = $1 and task <> '' and open and path = $2;

-- name: DraftConflicted :exec
update file_drafts set conflicted = true where file = any(@files::text[]);

-- name: UploadBegin :one
insert into file_uploads (sha256) values ($1) on conflict (sha256) do update set at = now() returning claim;

-- name: ErasureCancel :exec
delete from file_erasures where sha256 = $1;

-- name: UploadStands :one
select exists (select from file_uploads where sha256 = $1 and claim = $2);

-- name: ErasuresAdd :many
-- Returns the content that no file has any more.
with unused as (
    select distinct sum from unnest(@sums::text[]) sum where not exists (select from files where files.sha256 = sum)
), overtaken as (
    insert into file_uploads (sha256) select sum from unused on conflict (sha256) do update set claim = excluded.claim
), added as (
    insert into file_erasures (sha256) select sum from unused on conflict do nothing
)
select sum::text from unused;

-- name: ErasureTake :one
with taken as (
    delete from file_erasures where sha256 = (select e.sha256 from file_erasures e limit 1 for update) returning sha256
), forgotten as (
    delete from file_uploads where file_uploads.sha256 in (select taken.sha256 from taken)
)
select taken.sha256 from taken;

-- name: UploadsForget :many
-- Returns the content that no row came to name.
with old as (delete from file_uploads where at < now() - interval '1 day' returning sha256)
select old.sha256 from old where not exists (select from files where files.sha256 = old.sha256);
