-- The work that is a person's own: what was sent back to them, and what they were given and can start.
-- name: WorkList :many
(select key, true as rejected, updated_at as at from tasks
where status = 'rejected' and coalesce(assignee, last_holder) = @member::text and project = any(@projects::text[])
order by priority, id limit 1000)
union all
(select key, false, updated_at from tasks
where status = 'todo' and assignee = @member::text and queue is not null and project = any(@projects::text[])
order by priority, id limit 1000);
