-- name: AskInsert :exec
insert into asks (id, kind, project, task, asker, run, code, args, text, options, blocks, expires_at, cause, created_at, addressee, for_person, reply_by)
select id, kind, project, task, asker, run, code, args, text, options, blocks, expires_at, cause, created_at, addressee, for_person, reply_by
from json_populate_recordset(null::asks, @asks::json);

-- name: AskAnswer :exec
update asks set state = 'answered', answer = $2, answered_by = $3 where id = $1;

-- name: AskExpire :exec
update asks set state = 'expired', answer = case when kind = 'permission' then 'deny' else '' end
where state = 'open' and id = any(@ids::text[]);

-- A task's own open Asks, and the one about its present cause, whatever its state.
-- name: AskListOnTasks :many
select a.task::text as task, a.id, ''::text as cause, a.state, a.outdated, a.blocks, left(a.text, 201)::text as text, a.addressee, a.created_at
from asks a where a.state = 'open' and a.task = any(@tasks::text[])
union all
select l.task, a.id, a.cause, a.state, a.outdated, a.blocks, left(a.text, 201), a.addressee, a.created_at
from ask_tasks l join asks a on a.id = l.ask where l.stuck and l.task = any(@tasks::text[])
order by created_at;

-- name: AskListOpenCauses :many
select id, project, cause::text as cause, blocks, left(text, 201)::text as text from asks
where state = 'open' and cause is not null and not outdated and project = any(@projects::text[]) and cause = any(@causes::text[])
order by created_at desc;

-- name: AskTaskAdd :exec
insert into ask_tasks (ask, task, stuck) select unnest(@asks::text[]), unnest(@tasks::text[]), true
on conflict (ask, task) do update set stuck = true;

-- name: AskTaskFree :exec
update ask_tasks l set stuck = false
from (select unnest(@asks::text[]) as ask, unnest(@tasks::text[]) as task) freed where (l.ask, l.task) = (freed.ask, freed.task);

-- An Ask that no task is stuck on any more expires, and keeps the list of its last tasks.
-- name: AskExpireUnneeded :many
update asks set state = 'expired'
where id = any(@ids::text[]) and state = 'open' and not exists (select from ask_tasks where ask = asks.id and stuck)
returning id;

-- name: AskTaskPrune :exec
delete from ask_tasks where not stuck and ask in (select id from asks where id = any(@ids::text[]) and state = 'open');

-- name: AskTaskList :many
select task from ask_tasks where ask = $1 and stuck order by length(task), task;

-- name: AskCause :one
select coalesce(cause, '')::text from asks where id = $1;

-- name: AskTaskListOutdated :many
select l.task from ask_tasks l join asks a on a.id = l.ask where l.stuck and a.outdated and l.task > @after order by l.task limit 500;

-- name: AskSetEvent :exec
update asks set event = @event::bigint where id = @id;

-- name: AskNextAddressed :one
select a.id, a.event::bigint as event, r.origin from asks a join runs r on r.id = a.run
where a.state = 'open' and a.addressee <> '' and a.addressee = @member and a.reply_run is null and a.reply_by > @now::timestamptz
    and a.project = any(@projects::text[])
order by a.reply_by limit 1;

-- name: AskSetReplyRun :exec
update asks set reply_run = @run::text where id = @id;

-- name: AskOfferAgain :exec
update asks set reply_run = null where state = 'open' and addressee <> '' and reply_run = any(@runs::text[]);

-- name: AskPassOn :many
update asks set addressee = '', for_person = true
where state = 'open' and addressee <> '' and (reply_run = any(@runs::text[]) or (reply_run is null and reply_by <= @now::timestamptz))
returning id;
