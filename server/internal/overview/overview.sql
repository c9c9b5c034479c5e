-- name: InboxList :many
select (case when a.kind = 'permission' then 0 when a.asker <> '' then 1 else 2 end)::int as rank,
    a.created_at as at, a.id::text as id, coalesce(a.task, '')::text as task, 0::bigint as seq
from asks a
where @decides::boolean and a.state = 'open' and a.addressee = '' and a.project = any(@projects::text[])
union all
select case when t.gated and not t.plan_approved then 3 else 4 end, t.updated_at, t.key || '@' || t.revision, t.key, 0
from tasks t join revisions v on v.id = t.revision
where @decides::boolean and t.status = 'in_review' and v.stage = 'human_review' and t.project = any(@projects::text[])
    and (@owner::boolean or not exists (select from task_authors a where a.task = t.key and a.member = @member::text))
    and not exists (select from reviews r where r.task = t.key and r.revision = t.revision and r.member = @member::text)
union all
-- An edit that adds a mention stands for its message, which may lie before the read mark.
(select distinct on (said) 6, at, lpad(seq::text, 19, '0'), task, seq from (
    (select e.seq as said, e.seq, e.at, e.task from events e
    where e.type = 'message' and e.data -> 'mentions' is not null and e.data -> 'mentions' @> to_jsonb(@member::text)
        and e.seq > @mentions_read::bigint and e.actor <> @member::text and e.project = any(@projects::text[])
    order by e.seq desc limit 1000)
    union all
    (select (e.data ->> 'edits')::bigint, e.seq, e.at, e.task from events e
    where e.type = 'message_edited' and e.data -> 'mentions' @> to_jsonb(@member::text)
        and e.seq > @mentions_read::bigint and e.project = any(@projects::text[])
        and (
            -- A recording without words mentions its sender, who needs no reminder of an answer that they have given again.
            select m.data -> 'mentions' @> to_jsonb(@member::text) and not exists (
                select from asks a where a.id = m.data -> 'voice' ->> 'ask' and m.actor = @member::text and a.answered_by = m.actor
                    and m.data -> 'voice' -> 'answer' is null
            ) from events m where m.seq = (e.data ->> 'edits')::bigint
        )
    order by e.seq desc limit 1000)
) mentions order by said, seq desc);

-- Each queue of ready tasks, and each kind of run or merge that a project's tasks in review want, with its first task.
-- Reviews are told apart by who is barred from them: those who did the work, or have judged it already.
-- name: DemandList :many
select q.project, q.member, q.capabilities, q.command, q.profile, q.name as queue, ''::text as purpose, head.key as task, head.updated_at as at,
    '{}'::text[] as barred, '{}'::text[] as tasks
from queues q, lateral (select key, updated_at from tasks where queue = q.name order by priority, id limit 1) head
where q.project = any(@projects::text[])
union all
select t.project, '', '{}'::text[], '', '', '', wanted.purpose,
    (array_agg(t.key order by t.priority, t.id))[1], (array_agg(t.updated_at order by t.priority, t.id))[1], involved.members, array_agg(t.key)
from (
    select task, purpose from wanted_runs
    union all select task, 'merge' from merge_requests where not settled and queued_at is not null
) wanted join tasks t on t.key = wanted.task, lateral (select array(
    select member from task_authors a where wanted.purpose = 'review' and a.task = t.key
    union select member from reviews v where wanted.purpose = 'review' and v.revision = t.revision order by 1) as members) involved
where t.status = 'in_review' and t.project = any(@projects::text[])
group by t.project, wanted.purpose, involved.members
order by at, task;

-- The roster's copy of presence may be old.
-- name: AgentListOffline :many
select m.name, exists (select from callbacks c where c.member = m.name and c.given_up) as cut_off
from members m where m.kind = 'agent' and not m.online and not m.disabled;

-- name: QueueListForCapabilities :many
select name, project, capabilities from queues
where member = '' and command = '' and capabilities <> '{}' and capabilities <@ @offered::text[] and project = any(@projects::text[]);

-- name: AskListLogins :many
select (args ->> 'member')::text from asks where state = 'open' and cause is not null and project = '' and code = 'login';

-- One row for each task that others depend on and nobody else will do, and one for each parent of such tasks.
-- Those that wait may be in any project. A row that is elsewhere has none in these, and says nothing of the one that it has.
-- name: BlockerList :many
with blockers as not materialized (
    select key, id, parent, status = 'backlog' as parked, updated_at from tasks
    where status in ('backlog', 'todo', 'rejected', 'in_progress') and project = any(@projects::text[])
        and ((@manager::boolean and status = 'backlog' and not draft) or (status = 'in_progress' and holder = @member::text)
            or (assignee = @member::text and queue is not null) or queue = any(@queues::text[]))
), waiting as not materialized (
    select key, id, ancestors, held, gated and not plan_approved as planning, updated_at, project <> all(@projects::text[]) as elsewhere
    from tasks where status in ('todo', 'rejected') and queue is null and project not in (select key from projects where archived)
), heirs as (
    -- Siblings inherit the same waits, so one stands for them all.
    select distinct on (ancestors) key, id, ancestors, updated_at, elsewhere from waiting where held order by ancestors, id
)
select distinct on (item) item::text as id, code::text as code, blocker::text as blocker, parked::boolean as parked, elsewhere::boolean as elsewhere,
    (case when elsewhere then blocker else task end)::text as task, (case when elsewhere then blocker_at else at end)::timestamptz as at
from (
    select 'dependency:' || b.key as item, 'dependency' as code, w.key as task, b.key as blocker, b.parked, w.updated_at as at, w.id as age,
        w.elsewhere, b.updated_at as blocker_at
    from waiting w join dependencies d on d.task = w.key join blockers b on b.key = d.depends_on
    union all
    select 'dependency:' || b.key, 'dependency', w.key, b.key, b.parked, w.updated_at, w.id, w.elsewhere, b.updated_at
    from heirs w join dependencies d on d.task = any(w.ancestors) join blockers b on b.key = d.depends_on
    union all
    -- A draft starts when its nearest ancestor that is none is submitted.
    select 'dependency:' || b.key, 'dependency', w.key, b.key, b.parked, w.updated_at, w.id, w.elsewhere, b.updated_at
    from tasks draft join dependencies d on d.depends_on = draft.key join waiting w on w.key = d.task join blockers b on b.key = (
        select key from tasks above where above.key = any(draft.ancestors) and not above.draft order by cardinality(above.ancestors) desc limit 1)
    where draft.status = 'backlog' and draft.draft and draft.project = any(@projects::text[]) and b.key <> w.key and b.key <> all(w.ancestors)
    union all
    select 'plan:' || b.key, 'plan', w.key, b.key, b.parked, w.updated_at, w.id, w.elsewhere, b.updated_at
    from heirs w join blockers b on b.key = any(w.ancestors) join tasks gate on gate.key = b.key
    where gate.gated and not gate.plan_approved
    union all
    select 'children:' || w.key, 'children', w.key, b.key, b.parked, w.updated_at, b.id, w.elsewhere, b.updated_at
    from waiting w join blockers b on b.parent = w.key where not w.planning
) found
order by item, elsewhere, age limit 1000;

-- name: UnreadCount :one
select count(*)::int as count, coalesce(min(seq), 0)::bigint as first from (
    select seq from events where type = 'message' and seq > @after and actor <> @member and project = any(@projects::text[]) order by seq limit 1000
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
where t.status = 'done' and t.updated_at >= @since and t.project = any(@projects::text[]) and t.outcome <> 'skipped' and t.key in (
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
    and t.key in (select task from ask_tasks where stuck union all select task from asks where state = 'open' and blocks and addressee = ''
        union all select ready.key from unnest(@queues::text[]) q(name),
            lateral (select key from tasks where queue = q.name order by priority, id limit @most::int) ready
        union all select unnest(@in_review::text[]))
order by t.priority, t.id limit 10;

-- name: AskListTasks :many
select task from ask_tasks where stuck and task = any(@tasks::text[])
union all select task from asks where state = 'open' and blocks and addressee = '' and task = any(@tasks::text[]);

-- In the next two, a row with a day is that day's, one with a member that member's, and one with a program that model's.
-- The row with none of them is the total.

-- name: InsightOutcomes :many
select coalesce(day, 0)::int as day, coalesce(member, '')::text as member,
    coalesce(program, '')::text as program, coalesce(model, '')::text as model,
    (count(*) filter (where done))::int as done, (count(*) filter (where not done))::int as rejected,
    coalesce(percentile_cont(0.5) within group (order by seconds) filter (where done), 0)::float8 as cycle_seconds
from (
    select width_bucket(e.at, @starts::timestamptz[]) as day, e.done, work.member,
        work.agent ->> 'program' as program, work.agent ->> 'model' as model,
        extract(epoch from e.at - work.began)::float8 as seconds
    from (
        -- A task counts once, at its last finish, and only while it stays done. Nobody did a step that was skipped.
        select m.task, max(m.at) as at, true as done from events m join tasks t on t.key = m.task
        where m.type = 'task_updated' and m.data ->> 'from' is not null and m.data -> 'task' ->> 'status' = 'done'
            and m.at >= (@starts::timestamptz[])[1] and m.project = any(@projects::text[]) and t.status = 'done' and t.outcome <> 'skipped'
        group by m.task
        union all
        -- A release restores the status rejected, and that is no new rejection.
        select m.task, m.at, false from events m
        where m.type = 'task_updated' and m.data ->> 'from' = 'in_review' and m.data -> 'task' ->> 'status' = 'rejected'
            and m.at >= (@starts::timestamptz[])[1] and m.project = any(@projects::text[])
    ) e, lateral (
        select (array_agg(r.member order by r.started_at desc))[1] as member, min(r.started_at) as began,
            (array_agg(r.agent order by r.started_at desc))[1] as agent
        from runs r where r.task = e.task and r.kind = 'work' and r.started_at <= e.at
    ) work
) outcome
group by grouping sets ((outcome.day), (outcome.member), (outcome.program, outcome.model), ())
having (grouping(outcome.member) = 1 or outcome.member is not null) and (grouping(outcome.program) = 1 or outcome.program is not null);

-- name: InsightRuns :many
select coalesce(day, 0)::int as day, coalesce(member, '')::text as member,
    coalesce(program, '')::text as program, coalesce(model, '')::text as model, count(*)::int as runs,
    (count(*) filter (where kind = 'work' and end_reason = 'completed'))::int as submitted,
    coalesce(sum(input_tokens), 0)::bigint as input_tokens, coalesce(sum(output_tokens), 0)::bigint as output_tokens,
    coalesce(sum(cost_usd), 0)::float8 as cost_usd
from (
    select width_bucket(started_at, @starts::timestamptz[]) as day, member, kind, end_reason, input_tokens, output_tokens, cost_usd,
        agent ->> 'program' as program, agent ->> 'model' as model
    from runs where started_at >= (@starts::timestamptz[])[1] and project = any(@projects::text[])
) run
group by grouping sets ((run.day), (run.member), (run.program, run.model), ())
having grouping(run.program) = 1 or run.program is not null;
