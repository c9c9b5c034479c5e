-- name: MergeUnsettle :exec
insert into merge_states (task, project) values ($1, $2)
on conflict (task) do update set settled = false where merge_states.settled;

-- name: MergeSettle :exec
update merge_states set settled = true where task = $1;

-- name: MergeListProjects :many
select distinct project from merge_states where not settled;

-- name: MergeListUnsettled :many
select task, state, version from merge_states where project = $1 and not settled order by task;

-- name: MergeGet :one
select state, version from merge_states where task = $1;

-- name: MergeSave :execrows
update merge_states set state = $2, version = version + 1 where task = $1 and version = $3;

-- name: MergeNoticePull :execrows
insert into merge_pulls (url, notice) values ($1, $2) on conflict do nothing;

-- name: MergeListRequests :many
select id, mr from tasks
where mr is not null
    and (@project::text = '' or project = @project)
    and (@state::text = '' or mr ->> 'state' = @state)
    and (@projects::text[] is null or project = any(@projects))
    and (@before::bigint = 0 or id < @before)
order by id desc
limit @size::int;

-- name: MergeRevisionHead :one
select coalesce(data #>> '{task,mr,head}', '')::text from events
where task = @task and task <> '' and data #>> '{task,revision}' = @revision::text
order by seq
limit 1;

-- name: MergeListReviews :many
select id, member, verdict, head, comment, lines from reviews where task = $1 and id > $2 and source = '' order by id;

-- name: MergeSettleProject :exec
update merge_states set settled = true
from tasks
where merge_states.project = $1 and not settled and tasks.key = task and coalesce(mr ->> 'state', '') <> 'open';
