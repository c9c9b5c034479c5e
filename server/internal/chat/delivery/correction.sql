-- A run has read its own thread and what it has collected. Whoever has yet to collect the message needs no correction.
-- Of what people said in a project's room before a run began, its prompt has the messages that name its task or an ancestor,
-- the request behind those, and replies to these. A run that names no agent may be the first release's, which has the last ten.
-- Any reply counts if it is among those ten, since a needless correction costs less than a missed one.
-- name: RunListReaders :many
select r.id, r.member from runs r
where r.ended_at is null and r.lease_expires_at is not null and r.kind <> 'check' and r.member <> @editor
    and not exists (select from deliveries d where d.member = r.member and d.seq = @seq and d.run = '')
    and (r.origin = @origin
        or exists (select from deliveries d where d.member = r.member and d.seq = @seq and d.run = r.id)
        or (r.project = @project and coalesce(r.task, '') = any(@threads::text[]))
        or (r.project = @project and @person_in_room::boolean and r.started_at >= @at::timestamptz and exists (
            select from tasks own join tasks t on t.key = any(own.ancestors || own.key)
            where own.key = r.task and (@text::text ~* ('\m' || t.key || '\M')
                or (t.created_by = any(@wakes::text[]) and t.created_at between @at::timestamptz and sqlc.arg(at)::timestamptz + interval '1 hour'))))
        or (r.project = @project and @person_in_room::boolean and (r.agent is null or @is_reply::boolean) and r.started_at between @at::timestamptz and coalesce((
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
