-- A run has read its own thread and what it has collected. The runner also puts the last ten
-- messages of people in a project's room into each prompt. Whoever has yet to collect the message needs no correction.
-- name: RunListReaders :many
select r.id, r.member from runs r
where r.ended_at is null and r.lease_expires_at is not null and r.kind <> 'check' and r.member <> @editor
    and not exists (select from deliveries d where d.member = r.member and d.seq = @seq and d.run = '')
    and (r.origin = @origin
        or exists (select from deliveries d where d.member = r.member and d.seq = @seq and d.run = r.id)
        or (r.project = @project and coalesce(r.task, '') = any(@threads::text[]))
        or (r.project = @project and @in_every_prompt::boolean and r.started_at between @at::timestamptz and coalesce((
            select e.at from events e
            where e.type = 'message' and e.seq > @seq and e.project = @project and e.task = ''
                and e.actor in (select name from members where kind = 'human')
            order by e.seq offset 9 limit 1), 'infinity')))
order by r.started_at;

-- name: CorrectionPut :exec
insert into corrections (run, message, edit, urgent) select unnest(@runs::text[]), @message, @edit, unnest(@urgent::boolean[])
on conflict (run, message) do update set edit = excluded.edit, urgent = excluded.urgent;

-- name: CorrectionList :many
select edit, urgent from corrections where run = $1 order by edit limit 50;

-- name: CorrectionCollect :exec
delete from corrections where run = @run and edit = any(@edits::bigint[]);
