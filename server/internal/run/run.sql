-- name: RunInsert :exec
insert into runs (id, kind, project, task, member, origin, status_before, revision, check_name, git, lease_seconds, lease_expires_at, started_at)
values (@id, @kind, @project, nullif(@task::text, ''), @member, @origin, @status_before, nullif(@revision::text, ''), @check_name, @git,
    @lease_seconds, @lease_expires_at, @started_at);

-- name: RunListKept :many
select id from runs where id = any(@ids::text[]) and member = @member and ended_at is null;

-- name: RunLockExpired :many
select id from runs
where ended_at is null and lease_expires_at < @now::timestamptz and (select clock_timestamp() - at < interval '3 seconds' from pulse)
order by lease_expires_at limit 200 for no key update;

-- name: RunListLastWork :many
select distinct on (task) task::text as task, end_reason, reason from runs
where task = any(@tasks::text[]) and kind = 'work' order by task, started_at desc;

-- name: RunCountByCause :one
select count(*)::int from runs where task = @task::text and cause = @cause;

-- name: RunRecord :exec
update runs set entries = @entries, transcript_bytes = @transcript_bytes, activity = @activity, input_tokens = @input_tokens,
    output_tokens = @output_tokens, cost_usd = sqlc.narg(cost_usd), lease_expires_at = @lease_expires_at
where id = @id;

-- name: RunSetAgent :exec
update runs set agent = @agent where id = @id;

-- name: TranscriptAdd :exec
insert into transcripts (run, position, entry)
select @run, (entry->>'index')::int, entry from jsonb_array_elements(@entries::jsonb) entry;

-- name: TranscriptListOld :many
select distinct run from transcripts where at < @before::timestamptz;

-- name: TranscriptForget :exec
delete from transcripts where run = @run and at < @before::timestamptz;

-- name: RunRetire :one
with gone as (
    delete from runs where id = any(array(
        select id from runs r where kind <> 'work' and ended_at < @before::timestamptz
            and not exists (select from asks a where a.run = r.id and a.state = 'open')
        order by ended_at limit @batch::int for update skip locked))
    returning task, cost_usd
), kept as (
    insert into retired_costs (task, cost_usd) select task, sum(cost_usd) from gone where task is not null and cost_usd > 0 group by task order by task
    on conflict (task) do update set cost_usd = retired_costs.cost_usd + excluded.cost_usd
)
select count(*)::int from gone;

-- Records that a server reached the database, and says whether anything is past its time.
-- After a gap in which none did, every lease starts afresh.
-- name: Pulse :one
with beat as (
    update pulse set at = clock_timestamp() from (select at from pulse for update) before
    returning clock_timestamp() - before.at > interval '3 seconds' as after_gap,
        clock_timestamp() + make_interval(secs => @shift::float8) as now
), extended as (
    update runs set lease_expires_at = greatest(lease_expires_at, (select now from beat) + lease_seconds * interval '1 second')
    where ended_at is null and lease_expires_at is not null and (select after_gap from beat)
)
select coalesce(beat.now >= least(
    (select min(lease_expires_at) from runs where ended_at is null and not after_gap),
    (select min(wake_at) from tasks),
    (select min(reply_by) from asks where state = 'open' and addressee <> '' and reply_run is null),
    (select min(expires_at) from asks where state = 'open')), false)::boolean as due, beat.now::timestamptz as now
from beat;

-- The walk goes by parents, so a task with no children costs one look at an index.
-- name: RunSumCost :one
with recursive family(key) as (
    select @task::text
    union all select child.key from family f, lateral (select key from tasks where parent = f.key offset 0) child
)
select coalesce(sum(spent.cost) filter (where f.key = @task::text), 0)::float8 as own, coalesce(sum(spent.cost), 0)::float8 as total
from family f, lateral (
    select sum(cost_usd) as cost from runs where task = f.key
    union all select cost_usd from retired_costs where task = f.key
) spent;
