-- name: TaskDrawKeys :many
select (@project::text || '-' || nextval((sqlc.arg(numbers)::text)::regclass))::text as key, nextval('tasks_id_seq')::bigint as id
from generate_series(1, (select @count::int));

-- name: TaskInsert :exec
insert into tasks (key, id, project, title, description, acceptance, result, status, priority, labels, capabilities, profile, assignee,
    parent, ancestors, not_before, gated, plan_approved, placed, reshaped, trimmed, work_left, draft, advice, origin, external_id, command_name, command_args,
    feature, landed, resolves, reverts, reverted_by, condition_task, condition_outcome, holder, last_holder, lapsed, attempts, backoff_until, reserved_until, earlier_branches,
    outcome, revision, waiting_for, held, has_parts, queue, wake_at, version, created_by, created_at, updated_at)
select key, id, project, title, description, acceptance, result, status, priority, labels, capabilities, profile, assignee,
    parent, ancestors, not_before, gated, plan_approved, placed, reshaped, trimmed, work_left, draft, advice, origin, external_id, command_name, command_args,
    feature, landed, resolves, reverts, reverted_by, condition_task, condition_outcome, holder, last_holder, lapsed, attempts, backoff_until, reserved_until, earlier_branches,
    outcome, revision, waiting_for, held, has_parts, queue, wake_at, version, created_by, created_at, updated_at
from json_populate_recordset(null::tasks, @tasks::json);

-- A text that is null has not changed. The subquery hides the array's length,
-- so that one plan serves any number of tasks and none is made for each call.
-- name: TaskUpdate :exec
update tasks t set
    title = n.title, description = coalesce(n.description, t.description), acceptance = coalesce(n.acceptance, t.acceptance),
    result = coalesce(n.result, t.result), status = n.status, priority = n.priority, labels = n.labels, profile = n.profile,
    capabilities = n.capabilities, assignee = n.assignee, parent = n.parent, ancestors = n.ancestors, not_before = n.not_before,
    gated = n.gated, plan_approved = n.plan_approved, draft = n.draft, placed = n.placed, reshaped = n.reshaped, trimmed = n.trimmed,
    work_left = n.work_left, command_name = n.command_name, command_args = n.command_args,
    feature = n.feature, landed = n.landed, reverted_by = n.reverted_by,
    condition_task = n.condition_task, condition_outcome = n.condition_outcome, holder = n.holder, last_holder = n.last_holder,
    lapsed = n.lapsed, attempts = n.attempts, backoff_until = n.backoff_until, reserved_until = n.reserved_until,
    earlier_branches = n.earlier_branches, outcome = n.outcome, revision = n.revision, waiting_for = n.waiting_for, held = n.held,
    has_parts = n.has_parts, queue = n.queue, wake_at = n.wake_at, version = n.version, updated_at = n.updated_at
from unnest((select @tasks::json[])) one, json_populate_record(null::tasks, one) n
where t.key = n.key;

-- name: TaskListChildren :many
select key, id, parent::text as parent, status, draft, outcome, placed from tasks where parent = any(@parents::text[]);

-- The open conditional steps that closing these tasks may reach, one through another, and all that lies under those.
-- name: TaskListSkippable :many
with recursive reached(key, skippable) as (
    select unnest(@keys::text[]), false
    union
    select next.key, true from reached r, lateral (
        select step.key from dependencies d, lateral (
            select key from tasks where key = d.task and condition_task is not null and status not in ('done', 'cancelled') offset 0
        ) step where d.depends_on = r.key
        union all select child.key from tasks child where r.skippable and child.parent = r.key
    ) next
)
select key::text from reached where skippable;

-- name: DependencyClear :exec
delete from dependencies where task = any(@tasks::text[]);

-- name: DependencyAdd :exec
insert into dependencies (task, depends_on, position, locked, implied)
select task, depends_on, position, locked, implied from json_populate_recordset(null::dependencies, @dependencies::json);

-- name: PolicyClear :exec
delete from task_policies where task = any(@tasks::text[]);

-- name: PolicyAdd :exec
insert into task_policies (task, kind, human_approvals, agent_approvals, checks, ci, merge_method,
    human_approvals_since, agent_approvals_since, checks_since, ci_since, merge_since, ci_optional, ci_optional_since)
select task, kind, human_approvals, agent_approvals, checks, ci, merge, human_approvals_since, agent_approvals_since, checks_since, ci_since, merge_since,
    ci_optional, ci_optional_since
from json_to_recordset(@policies::json) p(task text, kind text, human_approvals int, agent_approvals int, checks text[], ci boolean, merge text,
    human_approvals_since bigint, agent_approvals_since bigint, checks_since bigint, ci_since bigint, merge_since bigint,
    ci_optional text[], ci_optional_since bigint);

-- name: PullAuthorAdd :exec
insert into pull_authors (task, member) values ($1, $2) on conflict do nothing;

-- name: PullAuthorsCopy :exec
insert into pull_authors (task, member) select distinct @feature::text, member from task_authors a where a.task = @part::text on conflict do nothing;

-- name: QueueAdd :exec
insert into queues (name, project, member, capabilities, command, profile) values ($1, $2, $3, $4, $5, $6) on conflict do nothing;

-- name: QueueListFilled :many
select * from queues q where exists (select from tasks where queue = q.name);

-- The tasks that wait for a person's answer, by all that the cause depends on.
-- name: TaskListStuck :many
select t.project, coalesce(t.assignee, '')::text as assignee, t.capabilities, coalesce(t.command_name, '')::text as command,
    coalesce(t.profile, '')::text as profile, a.cause::text as cause, array_agg(t.key)::text[] as keys
from ask_tasks l join asks a on a.id = l.ask join tasks t on t.key = l.task
where l.stuck
group by t.project, t.assignee, t.capabilities, t.command_name, t.profile, a.cause;

-- The first tasks that these moments wait for, however indirectly, with their own links. cycle.go explains moments.
-- "offset 0" keeps a task's lookup on its key. A partial index that was empty at the last analysis would be read whole each time.
-- name: TaskListAwaited :many
with recursive reached(key, at_end) as (
    select unnest(@keys::text[]), unnest(@ends::boolean[])
    union
    select next.key, next.at_end from reached r, lateral (
        select d.depends_on as key, true as at_end from dependencies d where not r.at_end and d.task = r.key
        union all select t.parent, false from (select parent from tasks where not r.at_end and key = r.key offset 0) t where t.parent is not null
        union all select r.key, false where r.at_end
        union all select child.key, true from tasks child where r.at_end and child.parent = r.key
    ) next
)
select r.key::text as key, coalesce((select parent from tasks t where t.key = r.key), '')::text as parent,
    array(select depends_on from dependencies d where d.task = r.key)::text[] as depends_on
from reached r limit @most::int;

-- The same for the tasks that wait for these moments.
-- name: TaskListAwaiting :many
with recursive reached(key, at_end) as (
    select unnest(@keys::text[]), unnest(@ends::boolean[])
    union
    select next.key, next.at_end from reached r, lateral (
        select d.task as key, false as at_end from dependencies d where r.at_end and d.depends_on = r.key
        union all select t.parent, true from (select parent from tasks where r.at_end and key = r.key offset 0) t where t.parent is not null
        union all select r.key, true where not r.at_end
        union all select child.key, false from tasks child where not r.at_end and child.parent = r.key
    ) next
)
select r.key::text as key, coalesce((select parent from tasks t where t.key = r.key), '')::text as parent,
    array(select depends_on from dependencies d where d.task = r.key)::text[] as depends_on
from reached r limit @most::int;

-- name: FileGetMany :many
select id, project, path, version, size, sha256, content_type, draft, created_by, created_at from files where id = any(@ids::text[]);

-- name: TaskFileList :many
select file from task_files where task = $1 and role = $2;

-- name: TaskFileClear :exec
delete from task_files where task = $1 and role = $2;

-- name: TaskFileAdd :exec
insert into task_files (task, role, file) select @task, @role, unnest(@ids::text[]) on conflict do nothing;

-- An open command that waits for the end of one of these tasks, or else lies under one or waits for what does.
-- The actor's own drafts hold nothing back. On a board with no open command, this reads nothing.
-- name: TaskCommandAwaiting :one
with recursive reached(key, at_end, first) as (
    select unnest(@keys::text[]), @for_end::boolean, true
    where exists (select from tasks where command_name is not null and status not in ('done', 'cancelled'))
    union
    select next.key, next.at_end, false from reached r,
        lateral (select parent, draft from tasks where key = r.key and (r.first or not r.at_end or status <> 'done') offset 0) t,
        lateral (
            select d.task as key, false as at_end from dependencies d where r.at_end and d.depends_on = r.key
            union all select p.key, true from tasks p where r.at_end and p.key = t.parent and not (t.draft and p.holder is not distinct from @actor::text)
            union all select r.key, true where not r.at_end
            union all select child.key, false from tasks child where not r.at_end and child.parent = r.key
        ) next
    where next.key not in (select unnest(@keys::text[]))
)
select c.key, c.project from reached r, lateral (
    select key, project, command_name, status from tasks where key = r.key offset 0
) c where not r.first and c.command_name is not null and c.status not in ('done', 'cancelled') limit 1;

-- The roster's copy of presence may be old. A reply has a slot of its own, so it keeps no agent from work.
-- name: AgentListPresent :one
select array(select name from members where online and kind = 'agent')::text[] as online,
    array(select distinct member from runs where ended_at is null and kind <> 'reply')::text[] as busy;
