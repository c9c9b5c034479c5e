-- name: IntakeInsert :one
insert into intakes (id, project, label, format, status, secret_hash, paced_until, created_at)
values (@id, @project, @label, @format, @status, @secret_hash, @now, @now) returning *;

-- name: IntakeGet :one
select * from intakes where id = @id;

-- name: IntakeList :many
select * from intakes where project = @project and id > @after order by id limit @size::int;

-- name: IntakeDelete :exec
delete from intakes where id = @id;

-- name: IntakePace :execrows
update intakes set paced_until = greatest(paced_until, @now::timestamptz) + make_interval(secs => @step::float8)
where id = @id and paced_until <= @latest;

-- name: IntakeCount :exec
update intakes set received_at = @received_at, day = @day, made = @made, told_capped = @told_capped, told_truncated = @told_truncated where id = @id;

-- A person may have reopened an earlier task of a key. The newest open one gets the repeats.
-- name: ReportedListOpen :many
select distinct on (r.key_hash) r.* from intake_tasks r join tasks t on t.key = r.task
where r.intake = @intake::text and r.key_hash = any(@key_hashes::text[]) and t.status not in ('done', 'cancelled')
order by r.key_hash, t.id desc;

-- name: ReportedListDeferred :many
select sqlc.embed(r), coalesce(i.status, 'backlog')::text as starts
from intake_tasks r join tasks t on t.key = r.task join projects p on p.key = t.project left join intakes i on i.id = r.intake
where r.deferred is not null and r.paced_until <= @latest and not p.archived order by r.paced_until limit 200;

-- name: ReportedPut :exec
insert into intake_tasks (task, intake, source, key_hash, shown_hash, written_hash, reports, reported_at, paced_until, deferred)
values (@task, @intake, @source, @key_hash, @shown_hash, @written_hash, @reports, @reported_at, @paced_until, @deferred)
on conflict (task) do update set shown_hash = excluded.shown_hash, written_hash = excluded.written_hash, reports = excluded.reports,
    reported_at = excluded.reported_at, paced_until = excluded.paced_until, deferred = excluded.deferred;
