-- name: PositionGet :one
select p.seq, p.last_id, h.seq as head from search_position p, log_head h;

-- name: Changes :many
-- Lists the first changes of text in a span of the log, with their sizes. An attachment's name counts as 1 KiB.
-- Here and below, a subquery with a limit or an offset is one look-up by key for each row. As a join it could read
-- its whole table instead, and would not stop at the outer limit.
(
    select touched.seq, 'task'::text as kind, touched.task, changed.bytes
    from (
        -- Comparing task with '' would invite the index by task, which is read whole for a span.
        select min(e.seq)::bigint as seq, e.task from events e
        where e.seq > @after and e.seq <= @upto and length(e.task) > 0 group by e.task order by 1
    ) touched, lateral (
        select (octet_length(t.description) + octet_length(t.acceptance) + octet_length(t.result) + octet_length(t.labels::text)
            + 1024 * (select count(*) from task_files tf where tf.task = touched.task))::int as bytes
        from tasks t
        where t.key = touched.task and not exists (
            -- The digest is that of TasksGet. For a new task it is never computed.
            select from search_entries s where s.kind = 'task' and s.ref = touched.task
                and s.digest = md5((t.title, t.description, t.acceptance, t.result, t.labels, (
                    select string_agg(f.path, ', ' order by f.path)
                    from task_files tf, lateral (select path from files where id = tf.file and not draft limit 1) f
                    where tf.task = touched.task
                ))::text)
            offset 0
        )
        limit 1
    ) changed
    order by touched.seq limit @most::int
) union all (
    select e.seq, case when e.type = 'file_updated' then 'file' else 'message' end, '',
        coalesce(octet_length(coalesce(e.data->>'text', (select m.data->>'text' from events m where m.seq = (e.data->>'edits')::bigint))), 0)
            + 1024 * coalesce(jsonb_array_length(e.data->'attachments'), 0)
    from events e
    where e.seq > @after and e.seq <= @upto
        and (e.type in ('message', 'message_edited') or (e.type = 'file_updated' and e.data->'file'->>'draft' = 'false'))
    order by e.seq limit @most::int
)
order by 1 limit @most::int;

-- name: TasksGet :many
select t.key, t.project, t.title, md5((t.title, t.description, t.acceptance, t.result, t.labels, a.names)::text)::text as digest,
    left(concat_ws(E'\n', nullif(t.description, ''), nullif(t.acceptance, ''), nullif(t.result, ''),
        nullif(array_to_string(t.labels, ', '), ''), a.names), @most::int)::text as body
from unnest(@keys::text[]) wanted(key),
    lateral (select key, project, title, description, acceptance, result, labels from tasks where tasks.key = wanted.key limit 1) t,
    lateral (
        select string_agg(f.path, ', ' order by f.path) as names
        from task_files tf, lateral (select path from files where id = tf.file and not draft limit 1) f
        where tf.task = t.key
    ) a;

-- name: MessagesGet :many
-- An edit has no words of its own, so it brings its message back.
select m.seq::text as ref, project, task, coalesce(data->>'guest', actor)::text as author,
    left(coalesce(data->>'text', ''), @most::int)::text as body,
    (select coalesce(string_agg(a->>'path', ', '), '') from jsonb_array_elements(data->'attachments') a)::text as attached
from (
    select coalesce((e.data->>'edits')::bigint, e.seq) as seq, max(e.seq) as latest from events e
    where e.seq > @after and e.seq <= @upto and e.type in ('message', 'message_edited') group by 1
) changed, lateral (select * from events where events.seq = changed.seq and type = 'message' limit 1) m
order by changed.latest;

-- name: MessagesOutdated :many
select (data->>'edits')::text as ref from events where type = 'message_edited' and seq > @indexed;

-- name: FilesGet :many
-- A path that holds no file any more has an empty id.
select changed.project, changed.path::text as path, coalesce(f.id, '')::text as id, coalesce(f.sha256, '')::text as sha256,
    coalesce(f.content_type, '')::text as content_type, coalesce(f.size, 0)::bigint as size
from (
    select distinct project, data->'file'->>'path' as path from events
    where seq > @after and seq <= @upto and type = 'file_updated' and data->'file'->>'draft' = 'false'
) changed
left join lateral (
    select id, sha256, content_type, size from files
    where id = (select t.file from file_tree t where t.project = changed.project and t.path = changed.path) limit 1
) f on true;

-- name: BatchPut :one
-- Moves the position and writes the entries, or does neither if another server has moved it first, or something was erased meanwhile.
-- Each key begins with the entry's shelf, and then t for a word of the title, w for any word, or p for the project.
-- A word whose stem differs from it has a second key, with ~ and the stem.
with moved as (
    update search_position set seq = @upto, last_id = @last_id where search_position.seq = @after and search_position.last_id = @earlier_id returning 1
), dropped as (
    delete from search_entries where kind = 'file' and ref = any(@gone::text[]) and exists (select from moved)
), written as (
    insert into search_entries (kind, ref, id, project, task, title, body, digest, keys)
    select e.kind, e.ref, e.id, e.project, e.task, e.title, e.body, e.digest, array_to_tsvector(array(
        select e.shelf || left(word, 1) || form
        from unnest(e.words) word, unnest(array[substr(word, 2), '~' || nullif(search_stem(substr(word, 2)), substr(word, 2))]) form
        where form <> ''
    ) || (e.shelf || 'p' || e.project))
    from jsonb_to_recordset(@entries::jsonb)
        e(kind text, ref text, id bigint, shelf text, project text, task text, title text, body text, digest text, words text[])
    where exists (select from moved)
    on conflict (kind, ref) do update
    set id = excluded.id, title = excluded.title, body = excluded.body, digest = excluded.digest, keys = excluded.keys
)
select exists (select from moved);

-- name: Stems :many
select coalesce(search_stem(word), '')::text from unnest(@words::text[]) with ordinality w(word, n) order by n;

-- name: Candidates :many
-- Reads shelves from the newest, which holds last_id, and stops at the first that fills the limit. In every query # stands for the shelf.
-- A match is exact if it has the whole words: in its title if that matches, and otherwise anywhere.
-- A query in a subquery of its own is parsed once for a shelf, and only if a row needs it. strip unpacks long keys once for both tests.
select found.kind, found.ref, found.id, found.title, found.in_title, found.exact
from generate_series(@newest::bigint, 0, -1) shelf, lateral (
    select placed.kind, placed.ref, placed.id, placed.title, placed.in_title, (placed.keys @@ case when placed.in_title
        then (select replace(@exact_title::text, '#', shelf::text)::tsquery)
        else (select replace(@exact::text, '#', shelf::text)::tsquery) end)::boolean as exact
    from (
        select unpacked.*, (unpacked.kind <> 'message' and unpacked.keys @@ (select replace(@title::text, '#', shelf::text)::tsquery))::boolean as in_title
        from (
            select newest.kind, newest.ref, newest.id, newest.title, strip(newest.keys) as keys from (
                select e.kind, e.ref, e.id, e.title, e.keys from search_entries e
                where e.keys @@ replace(@query::text, '#', shelf::text)::tsquery and e.id <= @last_id order by e.id desc limit @most::int
            ) newest offset 0
        ) unpacked offset 0
    ) placed offset 0
) found limit @most::int;

-- name: TasksNamed :many
select e.ref, e.project
from generate_subscripts(@keys::text[], 1) n,
    lateral (select ref, project from search_entries where kind = 'task' and ref = (@keys::text[])[n] limit 1) e
order by n;
