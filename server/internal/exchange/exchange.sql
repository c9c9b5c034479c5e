-- name: TasksImported :many
select external_id, key from tasks where project = @project and external_id = any(@identities::text[]) and external_id <> '';

-- name: TaskSizes :many
select key, (octet_length(description) + octet_length(acceptance) + octet_length(result)
    + coalesce(octet_length(command_args::text), 0))::int as bytes
from tasks where project = $1 order by id;

-- The messages of these tasks without their words.
-- name: MessageSizes :many
select n::int as task, e.seq, coalesce(octet_length(e.data->>'text'), 0)::int as bytes
from generate_subscripts(@tasks::text[], 1) n, lateral (
    select events.seq, data from events where task = (@tasks::text[])[n] and task <> '' and type = 'message' offset 0
) e
order by 1, 2;

-- name: Messages :many
select m.at, coalesce(m.data->>'guest', m.actor)::text as author, coalesce(m.data->>'text', '')::text as text
from generate_subscripts(@seqs::bigint[], 1) n, lateral (select at, actor, data from events where seq = (@seqs::bigint[])[n] limit 1) m
order by n;
