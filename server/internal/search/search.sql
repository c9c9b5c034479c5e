-- name: PositionGet :one
select p.seq, p.last_id, h.seq as head from search_position p, log_head h;

-- name: PositionAdvance :execrows
update search_position set seq = @seq, last_id = @last_id where seq = @was;

-- name: TasksChanged :many
select t.key, t.project, t.title, d.digest::text as digest,
    left(concat_ws(E'\n', nullif(t.description, ''), nullif(t.acceptance, ''), nullif(t.result, ''),
        nullif(array_to_string(t.labels, ', '), ''), a.names), @most::int)::text as body
from tasks t,
    lateral (select string_agg(f.path, ', ' order by f.path) as names from task_files tf join files f on f.id = tf.file
        where tf.task = t.key and not f.draft) a,
    lateral (select md5((t.title, t.description, t.acceptance, t.result, t.labels, a.names)::text) as digest) d
where t.key in (select e.task from events e where e.seq > @after and e.seq <= @upto and e.task <> '')
    and d.digest is distinct from (select s.digest from search_entries s where s.kind = 'task' and s.ref = t.key);

-- name: MessagesChanged :many
select coalesce(data->>'edits', seq::text)::text as ref, project, task, coalesce(data->>'guest', actor)::text as author,
    left(coalesce(data->>'text', ''), @most::int)::text as body,
    (select coalesce(string_agg(a->>'path', ', '), '') from jsonb_array_elements(data->'attachments') a)::text as attached
from events where seq > @after and seq <= @upto and type in ('message', 'message_edited') order by seq;

-- name: FilesChanged :many
-- A path that holds no file any more has an empty id.
select changed.project, changed.path::text as path, coalesce(f.id, '')::text as id, coalesce(f.sha256, '')::text as sha256,
    coalesce(f.content_type, '')::text as content_type, coalesce(f.size, 0)::bigint as size
from (
    select distinct project, data->'file'->>'path' as path from events
    where seq > @after and seq <= @upto and type = 'file_updated' and data->'file'->>'draft' = 'false'
) changed
left join file_tree t on t.project = changed.project and t.path = changed.path
left join files f on f.id = t.file;

-- name: EntriesPut :exec
-- Each key begins with the entry's shelf, and then t for a word of the title, w for any word, or p for the project.
insert into search_entries (kind, ref, id, project, task, title, body, digest, keys)
select e.kind, e.ref, e.id, e.project, e.task, e.title, e.body, e.digest, array_to_tsvector(array(
    select e.shelf || left(word, 1) || form
    from unnest(e.words) word, unnest(array[substr(word, 2), search_stem(substr(word, 2))]) form where form <> ''
) || (e.shelf || 'p' || e.project))
from jsonb_to_recordset(@entries::jsonb)
    e(kind text, ref text, id bigint, shelf text, project text, task text, title text, body text, digest text, words text[])
on conflict (kind, ref) do update
set id = excluded.id, title = excluded.title, body = excluded.body, digest = excluded.digest, keys = excluded.keys;

-- name: FilesDrop :exec
delete from search_entries where kind = 'file' and ref = any(@refs::text[]);

-- name: Stems :many
select coalesce(search_stem(word), '')::text from unnest(@words::text[]) with ordinality w(word, n) order by n;

-- name: Candidates :many
-- Reads shelves from the newest, and stops at the first that fills the limit. In both queries # stands for the shelf.
select found.kind, found.ref, found.id, found.title, (found.keys @@ replace(@exact::text, '#', shelf::text)::tsquery)::boolean as exact
from generate_series(@newest::bigint, 0, -1) shelf, lateral (
    select e.kind, e.ref, e.id, e.title, e.keys from search_entries e
    where e.keys @@ replace(@query::text, '#', shelf::text)::tsquery order by e.id desc limit @most::int
) found limit @most::int;

-- name: EntriesGet :many
select e.kind, e.ref, e.project, e.task, e.title, e.body
from generate_subscripts(@kinds::text[], 1) n join search_entries e on e.kind = (@kinds::text[])[n] and e.ref = (@refs::text[])[n]
order by n;
