-- name: ProjectPut :exec
insert into projects (key, name, instructions, repo, policy, responder, paused, daily_budget, max_attempts, max_wakes)
values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
on conflict (key) do update set name = excluded.name, instructions = excluded.instructions, repo = excluded.repo,
    policy = excluded.policy, responder = excluded.responder, paused = excluded.paused,
    daily_budget = excluded.daily_budget, max_attempts = excluded.max_attempts, max_wakes = excluded.max_wakes;

-- name: ProjectOpenMergeRequests :many
select key from tasks where project = $1 and mr is not null and mr->>'state' = 'open' order by id limit 5;

-- name: BoardUpdate :exec
update board set paused = $1, responder = $2;
