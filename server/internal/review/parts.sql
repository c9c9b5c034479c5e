-- The seq at which a feature last landed for good, or 0. A landing whose work was reverted and brought back does not count.
-- name: FeatureLastLanding :one
select coalesce(max(seq), 0)::bigint from (
    select seq, type, lead(type) over (order by seq) as next from events
    where task = $1 and task <> '' and (type = 'mr_merged' or (type = 'notice' and data ->> 'code' = 'feature_restored'))
) landings where type = 'mr_merged' and next is distinct from 'notice';

-- name: PartListEarlier :many
select t.key from tasks t where t.parent = @feature::text and t.status = 'done' and not exists (
    select from events e where e.task = t.key and e.task <> '' and e.seq > @landing and (e.type = 'task_created' or e.data ? 'from'))
order by t.id;

-- name: PartListMerged :many
select distinct task from events
where type = 'mr_merged' and seq > @landing and project = @project and data #>> '{mr,base_branch}' = @branch::text;
