-- name: InboxList :many
select (case when a.kind = 'permission' then 0 when a.asker <> '' then 1 else 2 end)::int as rank,
    a.created_at as at, a.id::text as id, coalesce(a.task, '')::text as task, 0::bigint as seq
from asks a
where @decides::boolean and a.state = 'open' and a.project = any(@projects::text[])
union all
select case when t.gated and not t.plan_approved then 3 else 4 end, t.updated_at, t.key || '@' || t.revision, t.key, 0
from tasks t join revisions v on v.id = t.revision
where @decides::boolean and t.status = 'in_review' and v.stage = 'human_review' and t.project = any(@projects::text[])
    and (@owner::boolean or not exists (select from task_authors a where a.task = t.key and a.member = @member::text))
    and not exists (select from reviews r where r.task = t.key and r.revision = t.revision and r.member = @member::text)
union all
-- An edit that adds a mention stands for its message, which may lie before the read mark.
(select distinct on (said) 5, at, lpad(seq::text, 19, '0'), task, seq from (
    (select e.seq as said, e.seq, e.at, e.task from events e
    where e.type = 'message' and e.data -> 'mentions' is not null and e.data -> 'mentions' @> to_jsonb(@member::text)
        and e.seq > @mentions_read::bigint and e.actor <> @member::text and e.project = any(@projects::text[])
    order by e.seq desc limit 1000)
    union all
    (select (e.data ->> 'edits')::bigint, e.seq, e.at, e.task from events e
    where e.type = 'message_edited' and e.data -> 'mentions' @> to_jsonb(@member::text)
        and e.seq > @mentions_read::bigint and e.project = any(@projects::text[])
        and (select m.data -> 'mentions' @> to_jsonb(@member::text) from events m where m.seq = (e.data ->> 'edits')::bigint)
    order by e.seq desc limit 1000)
) mentions order by said, seq desc);

-- name: UnreadCount :one
select count(*)::int from (
    select from events where type = 'message' and seq > @after and actor <> @member and project = any(@projects::text[]) limit 1000
) unread;

-- name: MarksGet :one
select coalesce(max(chat), 0)::bigint as chat, coalesce(max(mentions), 0)::bigint as mentions from read_marks where member = @member;

-- name: MarksAdvance :one
insert into read_marks (member, chat, mentions) values (@member, @chat, @mentions)
on conflict (member) do update
set chat = greatest(read_marks.chat, excluded.chat), mentions = greatest(read_marks.mentions, excluded.mentions)
returning chat, mentions;

-- name: DigestFinished :many
select t.key, t.title, coalesce(t.last_holder, '')::text as member, (count(*) over ())::int as total
from tasks t
where t.status = 'done' and t.updated_at >= @since and t.project = any(@projects::text[]) and t.key in (
    select e.task from events e
    where e.type = 'task_updated' and e.data ->> 'from' is not null and e.data -> 'task' ->> 'status' = 'done' and e.at >= @since)
order by t.updated_at desc, t.id desc limit 10;

-- name: DigestInProgress :many
select key, title, holder::text as member, (count(*) over ())::int as total
from tasks where status = 'in_progress' and project = any(@projects::text[])
order by priority, id limit 10;

-- name: DigestStuck :many
select t.key, t.title, coalesce(t.last_holder, '')::text as member, (count(*) over ())::int as total
from tasks t
where t.status in ('todo', 'rejected', 'in_review') and t.project = any(@projects::text[])
    and t.key in (select task from ask_tasks where stuck union all select task from asks where state = 'open' and blocks)
order by t.priority, t.id limit 10;

-- In the next two, a row with a day is that day's, a row with a member is that member's, and the row with neither is the total.

-- name: InsightOutcomes :many
select coalesce(day, 0)::int as day, coalesce(member, '')::text as member,
    (count(*) filter (where done))::int as done, (count(*) filter (where not done))::int as rejected,
    coalesce(percentile_cont(0.5) within group (order by seconds) filter (where done), 0)::float8 as cycle_seconds
from (
    select width_bucket(e.at, @starts::timestamptz[]) as day, e.data -> 'task' ->> 'status' = 'done' as done, work.member,
        extract(epoch from e.at - work.began)::float8 as seconds
    from events e, lateral (
        select (array_agg(r.member order by r.started_at desc))[1] as member, min(r.started_at) as began
        from runs r where r.task = e.task and r.kind = 'work' and r.started_at <= e.at
    ) work
    where e.type = 'task_updated' and e.data ->> 'from' is not null and e.data -> 'task' ->> 'status' in ('done', 'rejected')
        and e.at >= (@starts::timestamptz[])[1] and e.project = any(@projects::text[])
        -- A release restores the status rejected, and that is no new rejection.
        and (e.data -> 'task' ->> 'status' = 'done' or e.data ->> 'from' = 'in_review')
) outcome
group by grouping sets ((outcome.day), (outcome.member), ())
having grouping(outcome.member) = 1 or outcome.member is not null;

-- name: InsightRuns :many
select coalesce(day, 0)::int as day, coalesce(member, '')::text as member, count(*)::int as runs,
    (count(*) filter (where kind = 'work' and end_reason = 'completed'))::int as submitted,
    coalesce(sum(input_tokens), 0)::bigint as input_tokens, coalesce(sum(output_tokens), 0)::bigint as output_tokens,
    coalesce(sum(cost_usd), 0)::float8 as cost_usd
from (
    select width_bucket(started_at, @starts::timestamptz[]) as day, member, kind, end_reason, input_tokens, output_tokens, cost_usd
    from runs where started_at >= (@starts::timestamptz[])[1] and project = any(@projects::text[])
) run
group by grouping sets ((run.day), (run.member), ());
