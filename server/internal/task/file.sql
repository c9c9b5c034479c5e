-- name: FileGetMany :many
select id, project, path, version, size, sha256, content_type, draft, created_by, created_at from files where id = any(@ids::text[]);

-- name: TaskFileList :many
select file from task_files where task = $1 and role = $2;

-- name: TaskFileClear :exec
delete from task_files where task = $1 and role = $2;

-- name: TaskFileAdd :exec
insert into task_files (task, role, file) select @task, @role, unnest(@ids::text[]) on conflict do nothing;
