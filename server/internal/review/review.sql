-- name: ReviewInsert :one
insert into reviews (task, member, human, verdict, revision, head, comment, lines, source)
values ($1, $2, $3, $4, $5, $6, $7, $8, $9)
returning *;

-- name: ReviewList :many
select * from reviews where task = $1 order by id;

-- name: ReviewListApprovals :many
select distinct member, human from reviews where task = $1 and revision = $2 and verdict = 'approve';

-- name: CheckInsert :one
insert into checks (task, name, state, revision, head, output, evidence, member)
values ($1, $2, $3, $4, $5, $6, $7, $8)
returning *;

-- name: CheckListLatest :many
select distinct on (name) * from checks where task = $1 and revision = $2 order by name, id desc;
