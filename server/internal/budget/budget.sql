-- A row has either a member or a project.
-- name: SpendingSum :many
select coalesce(member, '')::text as who, coalesce(project, '')::text as place, sum(runs)::int as runs, sum(cost_usd)::numeric as cost_usd
from spending where day = $1
group by grouping sets ((member), (project));

-- name: SpendingAddRun :exec
insert into spending (day, member, project, runs, cost_usd) values ($1, $2, $3, 1, 0)
on conflict (day, member, project) do update set runs = spending.runs + 1;

-- name: SpendingAddCost :exec
insert into spending (day, member, project, runs, cost_usd) values (@day, @member, @project, 0, sqlc.arg(total)::numeric - sqlc.arg(before)::numeric)
on conflict (day, member, project) do update set cost_usd = spending.cost_usd + excluded.cost_usd;

-- name: HitPut :exec
with earlier as (delete from budget_hits where member = @member::text or project = @project::text returning 1)
insert into budget_hits (member, project, day, runs, cost_usd)
select nullif(@member::text, ''), nullif(@project::text, ''), @day, @runs, @cost_usd from (select count(*) from earlier) deleted;

-- name: OriginAddTasks :one
insert into origins (id, tasks) values ($1, $2)
on conflict (id) do update set tasks = origins.tasks + excluded.tasks
returning tasks;

-- name: OriginAddWakes :one
insert into origins (id, project, wakes) values ($1, $2, $3)
on conflict (id) do update set wakes = origins.wakes + excluded.wakes, project = coalesce(nullif(origins.project, ''), excluded.project)
returning project, tasks, wakes;

-- name: OriginStop :execrows
insert into origins (id, stopped) values ($1, true) on conflict (id) do update set stopped = true where not origins.stopped;

-- name: OriginSetWakes :exec
update origins set wakes = $2 where id = $1;

-- name: OriginForget :execrows
delete from origins where id = any(array(
    select id from origins o where at < @before::timestamptz and id not in (
        select unnest(array[key, origin]) from tasks where status in ('backlog', 'todo', 'in_progress', 'in_review', 'rejected')
        union all select origin from runs where ended_at is null
        union all select r.origin from asks a join runs r on r.id = a.run where a.state = 'open'
        union all select origin from deliveries)
    limit @batch::int for update of o skip locked));

-- name: TaskCountAdd :one
insert into task_counts (day, member, project, tasks) values ($1, $2, $3, $4)
on conflict (day, member, project) do update set tasks = task_counts.tasks + excluded.tasks
returning tasks;

-- name: SpendingSumByMember :many
select member, sum(runs)::int as runs, sum(cost_usd)::float8 as cost_usd from spending
where day = @day and (sqlc.narg(projects)::text[] is null or project = '' or project = any(sqlc.narg(projects)::text[]))
group by member;
