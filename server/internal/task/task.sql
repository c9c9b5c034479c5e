-- name: TaskGetMany :many
select * from tasks where key = any(@keys::text[]);

-- name: TaskDrawKeys :many
select (@project::text || '-' || nextval(('task_number_' || lower(@project::text))::regclass))::text
from generate_series(1, @count::int);

-- A task with an empty key draws its own, which saves a plain create a round trip.
-- name: TaskInsertMany :many
insert into tasks (key, project, title, description, acceptance, status, priority, labels, capabilities, assignee,
    parent, ancestors, depends_on, locked_depends_on, not_before, gated, plan_approved, draft, command, policy,
    condition, advice, origin, external_id, holder, last_holder, holders, lapsed, attempts, earlier_branches, result,
    outcome, revision, merging, waiting_for, stuck, queue, wants, wake_at, version, created_by, created_at, updated_at)
select case when n.key = '' then n.project || '-' || nextval(('task_number_' || lower(n.project))::regclass) else n.key end,
    n.project, n.title, n.description, n.acceptance, n.status, n.priority, n.labels, n.capabilities, n.assignee,
    n.parent, n.ancestors, n.depends_on, n.locked_depends_on, n.not_before, n.gated, n.plan_approved, n.draft, n.command,
    n.policy, n.condition, n.advice, n.origin, n.external_id, '', '', '{}', false, 0, '{}', n.result,
    n.outcome, '', false, n.waiting_for, '', n.queue, '{}', n.wake_at, 1, n.created_by, n.created_at, n.updated_at
from json_populate_recordset(null::tasks, @tasks::json) n
where current_setting('teamboard.admitted')::boolean -- a refused call must leave no gap in the numbers
returning key, id;

-- name: TaskUpdate :exec
update tasks set
    title = n.title, description = n.description, acceptance = n.acceptance, status = n.status,
    priority = n.priority, labels = n.labels, capabilities = n.capabilities, assignee = n.assignee,
    parent = n.parent, ancestors = n.ancestors, depends_on = n.depends_on, locked_depends_on = n.locked_depends_on,
    not_before = n.not_before, gated = n.gated, plan_approved = n.plan_approved, draft = n.draft,
    command = n.command, policy = n.policy, condition = n.condition, holder = n.holder, last_holder = n.last_holder,
    holders = n.holders, lapsed = n.lapsed, attempts = n.attempts, backoff_until = n.backoff_until,
    reserved_until = n.reserved_until, earlier_branches = n.earlier_branches, result = n.result,
    outcome = n.outcome, revision = n.revision, mr = n.mr, progress = n.progress, accepted_at = n.accepted_at,
    merging = n.merging, waiting_for = n.waiting_for, stuck = n.stuck, queue = n.queue, wants = n.wants,
    wake_at = n.wake_at, version = n.version, updated_at = n.updated_at
from json_populate_record(null::tasks, @task::json) n
where tasks.key = @key;

-- Orders the caller's queues by their heads, then locks the first free task of the first queue that has one.
-- An expiry that its own holder resumes is no attempt.
-- name: TaskTake :one
with picked as (
    select free.key, free.status
    from (
        select q.name from queues q,
            lateral (select priority, id from tasks where queue = q.name order by priority, id limit 1) head
        where q.project = any(@projects::text[]) and q.member in ('', @member::text)
            and q.capabilities <@ @capabilities::text[] and (q.command = '' or q.command = any(@commands::text[]))
            and (not @routed_only::boolean or q.member <> '' or q.capabilities <> '{}' or q.command <> '')
            and (not @commands_only::boolean or q.command <> '')
        order by head.priority, head.id offset 0
    ) mine,
        lateral (select key, status from tasks where queue = mine.name order by priority, id limit 1 for update skip locked) free
    limit 1
)
update tasks set status = 'in_progress', holder = @member, last_holder = @member,
    holders = case when @member = any(holders) then holders else array_append(holders, @member) end,
    attempts = greatest(0, attempts - (lapsed and last_holder = @member)::int), lapsed = false,
    backoff_until = null, reserved_until = null, wake_at = null, queue = null, waiting_for = '[]',
    version = version + 1, updated_at = clock_timestamp()
from picked where tasks.key = picked.key
returning sqlc.embed(tasks), picked.status as status_before;

-- name: TaskFindWanting :one
select t.key, wanted.name::text as want
from tasks t, unnest(t.wants) wanted(name)
where t.status = 'in_review' and t.project = any(@projects::text[]) and (@key::text = '' or t.key = @key)
    and wanted.name = any(@wants::text[])
    and (wanted.name <> 'review' or (
        not @member::text = any(t.holders)
        and not exists (select from reviews v where v.task = t.key and v.revision = t.revision and v.member = @member)
        and not exists (select from runs r where r.task = t.key and r.kind = 'review' and r.member = @member and r.ended_at is null)))
order by t.priority, t.id
limit 1;

-- name: TaskListChildren :many
select key, status, draft from tasks where parent = $1 and parent <> '' order by id;

-- name: TaskListDescendants :many
select key from tasks where ancestors @> array[@key::text] and parent <> '' order by cardinality(ancestors), id;

-- Closed ones count too, since open tasks under them inherit their dependencies.
-- name: TaskListDependents :many
select key from tasks where depends_on @> array[@key::text] and depends_on <> '{}' order by id;

-- Everything that these tasks might wait for, however indirectly.
-- name: TaskListConnected :many
with recursive connected(key) as (
    select unnest(@keys::text[])
    union
    select next.key from connected c join tasks t on t.key = c.key, lateral (
        select unnest(t.depends_on) as key
        union all select t.parent where t.parent <> ''
        union all select child.key from tasks child where child.parent = t.key and child.parent <> ''
    ) next
)
select t.key, t.parent, t.depends_on from connected c join tasks t on t.key = c.key;

-- name: TaskListDue :many
select key from tasks where wake_at <= now() order by wake_at limit 200;

-- name: TaskListStuckOrInReview :many
select key from tasks where stuck <> '' and stuck not like 'no_capability%'
union select key from tasks where status = 'in_review';

-- name: TaskListUnoffered :many
select key, project, assignee, capabilities, command from tasks where stuck <> '' and stuck like 'no_capability%';

-- name: TaskListQueued :many
select key from tasks where queue = $1;

-- name: QueueListFilled :many
select * from queues q where exists (select from tasks where queue = q.name);

-- name: OriginAddTasks :one
insert into origins (id, tasks) values ($1, $2)
on conflict (id) do update set tasks = origins.tasks + excluded.tasks
returning tasks;

-- name: OriginStop :execrows
insert into origins (id, stopped) values ($1, true) on conflict (id) do update set stopped = true where not origins.stopped;
