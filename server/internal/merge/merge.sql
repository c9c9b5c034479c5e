-- name: MergeNoticePull :execrows
insert into merge_pulls (url, notice) values ($1, $2) on conflict do nothing;

-- name: MergeListReviews :many
select id, member, verdict, head, comment, lines from reviews where task = $1 and id > $2 and source = '' order by id;

-- name: WatchAdd :exec
insert into base_watches (task, project, commit, since, next_at) values (@task, @project, @commit, @at, @at);

-- name: WatchList :many
select * from base_watches where project = $1 order by id;

-- name: WatchPut :exec
update base_watches set since = @since, next_at = @next_at, tip = @tip where id = @id;

-- name: WatchSetRed :execrows
update base_watches set red = @red where id = @id and red = '{}';

-- name: WatchDelete :exec
delete from base_watches where id = $1;

-- name: WatchRevertedAsk :one
-- The latest Ask that blamed a red base on the task which this one reverts.
select a.args, coalesce(a.cause, '')::text as cause from tasks t join asks a on a.task = t.reverts and a.code = 'base_red'
where t.key = $1 order by a.created_at desc limit 1;

-- name: WatchTaskOf :one
select task from merge_requests where project = $1 and merge_commit = $2 order by task_id desc limit 1;

-- name: TipGet :one
select * from base_tips where project = $1;

-- name: TipPut :one
insert into base_tips (project, commit, since) values ($1, $2, $3)
on conflict (project) do update set commit = excluded.commit, since = excluded.since
returning *;

-- name: TipSetOverdue :exec
update base_tips set overdue = @overdue where project = @project;
