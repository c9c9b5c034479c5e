-- name: RunGet :one
select * from runs where id = $1;

-- name: RunLock :one
select * from runs where id = $1 for update;

-- name: RunListLive :many
select * from runs where ended_at is null order by started_at;

-- name: RunListLiveOn :many
select * from runs where task = $1 and ended_at is null order by started_at;

-- name: RunListKept :many
select id from runs where id = any(@ids::text[]) and member = @member and ended_at is null;

-- name: RunEnd :one
update runs set ended_at = clock_timestamp(), end_reason = $2, reason = $3, cause = $4, lease_expires_at = null
where id = $1 and ended_at is null
returning *;

-- name: RunLockExpired :many
select * from runs where ended_at is null and lease_expires_at < clock_timestamp() order by lease_expires_at limit 200 for update;

-- name: RunRecord :one
update runs set entries = $2, transcript_bytes = $3, activity = $4, input_tokens = $5, output_tokens = $6, cost_usd = $7
where id = $1
returning *;

-- name: TranscriptAdd :exec
insert into transcripts (run, position, entry)
select @run, (entry->>'index')::int, entry from jsonb_array_elements(@entries::jsonb) entry;

-- name: TranscriptList :many
select entry from transcripts where run = $1 and position >= $2 order by position limit @size::int;

-- name: TranscriptForget :exec
delete from transcripts where at < now() - interval '30 days';

-- Records that a server reached the database. After a gap in which none did, every lease starts afresh.
-- name: Pulse :one
with beat as (
    update pulse set at = clock_timestamp() from (select at from pulse for update) before
    returning clock_timestamp() - before.at > interval '3 seconds' as after_gap
), extended as (
    update runs set lease_expires_at = greatest(lease_expires_at, clock_timestamp() + lease_seconds * interval '1 second')
    where ended_at is null and lease_expires_at is not null and (select after_gap from beat)
)
select (not beat.after_gap and exists (select from runs where ended_at is null and lease_expires_at < now()))::boolean as runs_expired,
    exists (select from tasks where wake_at <= now()) as tasks_due
from beat;

-- name: RunLatestLiveOf :one
select * from runs where member = $1 and ended_at is null order by started_at desc limit 1;
