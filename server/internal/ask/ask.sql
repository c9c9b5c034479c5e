-- name: AskInsert :one
insert into asks (id, kind, project, task, asker, run, code, args, text, options, blocks, expires_at)
values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
returning *;

-- name: AskGet :one
select * from asks where id = $1;

-- name: AskAnswer :one
update asks set state = 'answered', answer = $2, answered_by = $3 where id = $1 returning *;

-- name: AskExpire :many
update asks set state = 'expired', answer = case when kind = 'permission' then 'deny' else '' end
where state = 'open' and id = any(@ids::text[])
returning *;

-- name: AskListOpen :many
select * from asks where state = 'open' and task = $1 order by created_at;

-- name: AskListOverdue :many
select id from asks where state = 'open' and expires_at <= now();

-- name: AskList :many
select * from asks
where (@state::text = '' or state = @state) and (@task::text = '' or task = @task)
    and (@projects::text[] is null or project = '' or project = any(@projects::text[]))
    and (sqlc.narg(before_at)::timestamptz is null or (created_at, id) < (sqlc.narg(before_at), @before_id::text))
order by created_at desc, id desc
limit @size::int;

-- name: AskTaskProject :one
select project from tasks where key = $1;
