-- name: RequestPut :exec
insert into merge_requests (task, task_id, project, state, branch, base_branch, base, head, url, source, conflicts, ci_green, ci_text,
    ci_silent, queued_at, merging, wait, stalled, onto, stuck, merge_commit, submitted_branch, wait_wording, ci_wording,
    ci_skipped, ci_since, ci_stale, ci_owed)
select task, task_id, project, state, branch, base_branch, base, head, coalesce(url, ''), source, coalesce(conflicts, '{}'), ci_green,
    ci_text, ci_silent, queued_at, merging, wait, stalled, onto, stuck, coalesce(merge_commit, ''), coalesce(submitted_branch, ''), wait_wording, ci_wording,
    ci_skipped, ci_since, ci_stale, ci_owed
from json_populate_recordset(null::merge_requests, @requests::json)
on conflict (task) do update set state = excluded.state, branch = excluded.branch, base_branch = excluded.base_branch,
    base = excluded.base, head = excluded.head, url = excluded.url, source = excluded.source, conflicts = excluded.conflicts,
    ci_green = excluded.ci_green, ci_text = excluded.ci_text, ci_silent = excluded.ci_silent, queued_at = excluded.queued_at,
    merging = excluded.merging, wait = excluded.wait, stalled = excluded.stalled, onto = excluded.onto, stuck = excluded.stuck,
    wait_wording = excluded.wait_wording, ci_wording = excluded.ci_wording,
    ci_skipped = excluded.ci_skipped, ci_since = excluded.ci_since, ci_stale = excluded.ci_stale, ci_owed = excluded.ci_owed,
    merge_commit = excluded.merge_commit, submitted_branch = excluded.submitted_branch, due = true, settled = false;

-- name: RequestList :many
select task_id, task, branch, base_branch, base, head, state, url, merge_commit, submitted_branch from merge_requests
where (@project::text = '' or project = @project) and (@state::text = '' or state = @state)
    and (@projects::text[] is null or project = any(@projects)) and task_id < @before
order by task_id desc
limit @size::int;

-- name: RequestListOpen :many
select task from merge_requests where project = $1 and not settled and state = 'open' order by task_id;

-- name: RequestClaimDue :many
update merge_requests set due = false
where task = any(array(select task from merge_requests where due for no key update skip locked))
returning project, task;

-- name: RequestListUnsettledProjects :many
select distinct project from merge_requests where not settled;

-- name: RequestSettleProject :exec
update merge_requests set settled = true where project = $1 and not settled and state <> 'open';

-- name: JournalListUnsettled :many
select task, turn_at, refused, journal, journal_version from merge_requests where project = $1 and not settled order by task;

-- name: JournalGet :one
select task, turn_at, refused, journal, journal_version from merge_requests where task = $1;

-- name: JournalPut :execrows
update merge_requests m set turn_at = n.turn_at, refused = n.refused, journal = n.journal, journal_version = n.journal_version + 1,
    due = coalesce(n.due, m.due), settled = coalesce(n.settled, m.settled)
from unnest((select @journals::json[])) one, json_populate_record(null::merge_requests, one) n
where m.task = n.task and m.journal_version = n.journal_version;

-- name: JournalRenameRepository :exec
update merge_requests set journal = jsonb_set(journal, '{pull,repository}', to_jsonb(@new_id::text)), journal_version = journal_version + 1
where project = @project and journal -> 'pull' ->> 'repository' = @old_id::text;
