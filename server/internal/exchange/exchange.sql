-- name: TasksImported :many
select external_id, key from tasks where project = @project and external_id = any(@identities::text[]) and external_id <> '';

-- name: TaskSizes :many
select key, (octet_length(description) + octet_length(acceptance) + octet_length(result)
    + coalesce(octet_length(command_args::text), 0))::int as bytes
from tasks where project = $1 order by id;

-- The messages of these tasks without their words: each with the event that holds its latest text, and that text's size.
-- name: MessageSizes :many
select distinct on (1, 2) n::int as task, coalesce((e.data->>'edits')::bigint, e.seq)::bigint as seq, e.seq as text_seq,
    coalesce(octet_length(e.data->>'text'), 0)::int as bytes
from generate_subscripts(@tasks::text[], 1) n, lateral (
    select events.seq, data from events where task = (@tasks::text[])[n] and task <> '' and type in ('message', 'message_edited') offset 0
) e
order by 1, 2, e.seq desc;

-- name: Messages :many
select m.at, coalesce(m.data->>'guest', m.actor)::text as author,
    coalesce((select data->>'text' from events where seq = (@text_seqs::bigint[])[n]), '')::text as text
from generate_subscripts(@seqs::bigint[], 1) n, lateral (select at, actor, data from events where seq = (@seqs::bigint[])[n] limit 1) m
order by n;
