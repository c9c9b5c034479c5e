-- name: TaskListUnknown :many
select wanted::text from unnest(@keys::text[]) wanted
where not exists (select from tasks where key = wanted and (@projects::text[] is null or project = any(@projects)));

-- A subtask that is done stays done when its parent is cancelled, so what depends on it is not held up.
-- name: TaskListDependents :many
with family as (
    select key, status from tasks where key = any(@keys::text[])
    union select key, status from tasks where ancestors && @keys::text[] and parent is not null
)
select t.key from tasks t
where t.status not in ('done', 'cancelled') and t.key not in (select key from family)
    and t.key in (select d.task from dependencies d join family f on f.key = d.depends_on where f.status <> 'done')
    and t.project not in (select key from projects where archived)
order by t.id;
