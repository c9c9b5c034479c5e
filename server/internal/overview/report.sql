-- A part merges into its feature's branch, whose name has the tracker's prefix.
-- name: ReportMerged :many
select t.key, t.title, coalesce(t.last_holder, '')::text as member, (count(*) over ())::int as total
from (
    select task, max(seq) as seq from events
    where type = 'mr_merged' and at >= @since and project = any(@projects::text[]) and not starts_with(data #>> '{mr,base_branch}', 'teamboard/')
    group by task
) merged join tasks t on t.key = merged.task
order by t.feature desc, merged.seq desc limit 10;

-- name: ReportFinished :many
select t.key, t.title, coalesce(t.last_holder, '')::text as member, (count(*) over ())::int as total
from tasks t
where t.status = 'done' and t.updated_at >= @since and t.project = any(@projects::text[]) and t.outcome <> 'skipped'
    and t.key in (
        select e.task from events e
        where e.type = 'task_updated' and e.data ->> 'from' is not null and e.data -> 'task' ->> 'status' = 'done' and e.at >= @since)
    and not exists (select from merge_requests m where m.task = t.key and m.state = 'merged')
    and not exists (select from tasks above where above.key = any(t.ancestors) and above.feature)
order by t.feature desc, t.updated_at desc, t.id desc limit 10;

-- One row for each task, and one for each agent whose replies outside tasks failed. A failed check is one of the tracker's own rejections.
-- name: ReportFailed :many
with failures as (
    select coalesce(task, '') as task, member, end_reason as how, ended_at as at, id as run, 0::bigint as review from runs
    where ended_at >= @since::timestamptz and project = any(@projects::text[]) and cause <> 'shutdown' and (end_reason in ('failed', 'expired')
        or (end_reason = 'released' and cause = '' and reason <> '' and member in (select name from members where kind = 'agent')))
    union all
    select v.task, v.member, 'rejected', v.at, '', v.id from reviews v join tasks t on t.key = v.task
    where v.verdict = 'reject' and v.at >= @since::timestamptz and t.project = any(@projects::text[])
), latest as (
    select distinct on (subject) *, count(*) over (partition by subject) as times
    from (select *, coalesce(nullif(task, ''), member) as subject from failures) f
    order by subject, at desc
), first as (
    select l.*, t.title, t.status, coalesce(t.status in ('done', 'cancelled'), false) as closed, count(*) over () as total
    from latest l left join tasks t on t.key = l.task
    order by closed, l.at desc limit 10
)
select f.task::text as task, coalesce(f.title, '')::text as title, coalesce(f.status, '')::text as status, f.member::text as member,
    f.how::text as how, f.times::int as times, f.total::int as total, coalesce(c.name, '')::text as check_name,
    coalesce(c.output, nullif(v.comment, ''), v.lines #>> '{0,text}', r.reason, '')::text as words, coalesce(v.wording, r.wording, '{}')::jsonb as wording
from first f left join runs r on r.id = f.run left join reviews v on v.id = f.review left join lateral (
    select name, output, state from checks where v.member = '' and revision = v.revision order by id desc limit 1
) c on c.state = 'fail'
order by f.closed, f.at desc;

-- A row is one member's, one feature's, that of all work outside features, or the total.
-- name: ReportCosts :many
with spent as (
    select task, member, sum(cost_usd) as cost from (
        select task, member, project, cost_usd from runs where ended_at >= @since::timestamptz
        union all select task, member, project, cost_usd from runs where ended_at is null and @since::timestamptz <= @now::timestamptz
    ) r
    where project = any(@projects::text[]) and cost_usd > 0
    group by task, member
), sums as (
    select case when grouping(s.member) = 0 then 'member' when grouping(f.key) = 0 then 'feature' else 'total' end as sort,
        s.member, f.key, f.title, sum(s.cost) as cost
    from spent s left join lateral (
        select above.key, above.title from tasks t join tasks above on above.key = any(t.ancestors || t.key)
        where t.key = s.task and above.feature order by cardinality(above.ancestors) limit 1
    ) f on true
    group by grouping sets ((s.member), (f.key, f.title), ())
), ranked as (
    select *, row_number() over (partition by sort order by cost desc, member, key) as place, count(*) over (partition by sort) as total from sums
)
select sort::text as sort, coalesce(member, '')::text as member, coalesce(key, '')::text as task, coalesce(title, '')::text as title,
    coalesce(cost, 0)::float8 as cost_usd, total::int as total
from ranked where place <= 10 order by place;

-- name: ReportQueued :many
select key, title, ''::text as member, (count(*) over ())::int as total
from unnest(@queues::text[]) q(name), lateral (
    select key, title, priority, id from tasks where queue = q.name and project = any(@projects::text[]) order by priority, id limit @most::int) ready
order by priority, id limit 10;
