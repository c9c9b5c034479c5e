-- name: TasksImported :many
select external_id, key from tasks where project = @project and external_id = any(@identities::text[]) and external_id <> '';

-- name: TaskKeys :many
select key from tasks where project = $1 order by id;

-- name: Messages :many
select coalesce((data->>'edits')::bigint, seq)::bigint as seq, task, at,
    coalesce(data->>'guest', actor)::text as author, coalesce(data->>'text', '')::text as text
from events where task = any(@tasks::text[]) and task <> '' and type in ('message', 'message_edited') order by events.seq;
