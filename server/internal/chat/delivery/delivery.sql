-- name: DeliveryAdd :exec
insert into deliveries (member, seq, project, task, origin, steer, not_before, at)
select unnest(@members::text[]), @seq, @project, @task, @origin, @steer, @now::timestamptz, @now::timestamptz
on conflict do nothing;

-- The oldest thread that the member is neither answering nor working in.
-- This and the two queries that collect keep a message back while an earlier recording of its sender's waits for its words.
-- name: DeliveryNextThread :one
select d.project, d.task from deliveries d
where d.member = @member and d.run = '' and d.steer = '' and d.ask = '' and d.not_before <= @now
    and (d.project = '' or d.project = any(@projects::text[]))
    and not exists (select from runs r where r.ended_at is null and r.member = d.member
        and r.project = d.project and coalesce(r.task, '') = d.task and r.kind in ('work', 'reply'))
    and not exists (select from transcriptions t where t.seq < d.seq and (
        select spoken.actor = (select later.actor from events later where later.seq = d.seq)
            and spoken.data @> '{"voice": {"recordings": [{"state": "waiting"}]}}' from events spoken where spoken.seq = t.seq))
order by d.seq
limit 1;

-- name: DeliveryListThread :many
select d.seq, d.origin from deliveries d
where d.member = $1 and d.project = $2 and d.task = $3 and d.run = '' and d.steer = '' and d.ask = ''
    and not exists (select from transcriptions t where t.seq < d.seq and (
        select spoken.actor = (select later.actor from events later where later.seq = d.seq)
            and spoken.data @> '{"voice": {"recordings": [{"state": "waiting"}]}}' from events spoken where spoken.seq = t.seq))
order by d.seq
limit 50
for update of d skip locked;

-- name: DeliveryListBehind :many
select distinct d.member from deliveries d
where d.seq > @seq and d.run = '' and (select e.actor from events e where e.seq = d.seq) = @sender::text
order by d.member;

-- name: DeliveryLock :exec
select from deliveries where seq = $1 for update;

-- name: DeliveryCollect :exec
update deliveries set run = @run where member = @member and seq = any(@seqs::bigint[]);

-- name: DeliveryCollectUnread :many
update deliveries set run = @run
where deliveries.member = @member and seq in (
    select d.seq from deliveries d where d.member = @member and d.run = '' and d.ask = ''
        and (d.steer = @run or (d.steer = '' and (@anywhere::boolean or (d.project = @project and d.task = @task))))
        and (d.steer <> '' or not exists (select from transcriptions t where t.seq < d.seq and (
            select spoken.actor = (select later.actor from events later where later.seq = d.seq)
                and spoken.data @> '{"voice": {"recordings": [{"state": "waiting"}]}}' from events spoken where spoken.seq = t.seq)))
    order by d.seq limit 50)
    and run = ''
returning seq;

-- A run that ends before it has heard of an edit has answered the old words, so the message is offered again.
-- name: DeliveryFinish :exec
with unheard as (
    delete from corrections where corrections.run = any(@runs::text[]) returning corrections.run, message
), again as (
    update deliveries d set run = '' from unheard
    where d.run <> '' and d.run = unheard.run and d.seq = unheard.message and d.steer = '' and d.run = any(@answered::text[])
)
delete from deliveries
where member = any(@members::text[]) and (steer = any(@runs::text[])
    or (deliveries.run = any(@answered::text[]) and (deliveries.run, seq) not in (select unheard.run, message from unheard)));

-- name: DeliveryWithdraw :many
with gone as (delete from deliveries where seq = @seq and member = any(@members::text[]) returning member, run)
select member from gone where run = '';

-- name: DeliveryReturn :exec
update deliveries set run = '' where run <> '' and run = any(@runs::text[]);

-- name: DeliveryFail :many
update deliveries set run = '', failures = failures + 1 where member = @member and run = @run
returning seq, failures;

-- name: DeliveryHold :exec
update deliveries set not_before = @not_before, ask = @ask where member = @member and seq = any(@seqs::bigint[]);

-- name: DeliveryRetry :exec
update deliveries set ask = '', failures = 0, not_before = @now where ask = @ask;

-- name: DeliveryDrop :exec
delete from deliveries where ask = $1;

-- name: DeliveryForget :exec
delete from deliveries where at < now() - interval '30 days';

-- What last set an agent going, for a message that names no run.
-- name: OriginLatest :one
select origin from (
    select d.origin, d.at from deliveries d where d.member = @member and d.at > @since
    union all
    select r.origin, r.started_at from runs r where r.member = @member and r.started_at > @since
) causes order by at desc limit 1;
