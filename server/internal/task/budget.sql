-- name: SpendingList :many
select member, project, runs, cost_usd from spending where day = $1;

-- name: MemberSetBudgetHit :exec
update members set budget_hit = $2 where name = $1;

-- name: ProjectSetBudgetHit :exec
update projects set budget_hit = $2 where key = $1;

-- name: MemberAddTakes :exec
update members set takes = array(select distinct unnest(takes || @kinds::text[]) order by 1) where name = @name;

-- name: MemberRest :exec
update members set outages = $2, resting_until = $3 where name = $1;

-- name: MemberSetPaused :exec
update members set paused = $2 where name = $1;
