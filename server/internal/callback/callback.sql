-- name: CallbackInsert :exec
insert into callbacks (id, member, url, secret, types, delivered, retry_at, ping_at, created_at)
values (@id, @member, @url, @secret, @types, @delivered, @now, @now, @now);

-- name: CallbackList :many
select * from callbacks where (@member::text = '' or member = @member) and id > @after order by id limit @size::int;

-- name: CallbackDelete :one
delete from callbacks where id = @id returning *;

-- name: CallbackResume :one
update callbacks set given_up = false, failures = 0, retry_at = @now where id = @id returning *;

-- Retries and pings go by the board's clock, which is the database's plus a shift. A claim guards a post under way, and goes by real time.
-- name: CallbackListDue :many
select c.id from callbacks c join members m on m.name = c.member, log_head
where not m.disabled and not c.given_up and c.claimed_until <= now() and c.retry_at <= now() + make_interval(secs => @shift::float8)
    and (c.delivered < log_head.seq or c.ping_at <= now() + make_interval(secs => @shift::float8));

-- name: CallbackClaim :many
update callbacks set claim = @claim, claimed_until = now() + interval '1 minute'
where id = any(@ids::text[]) and not given_up and claimed_until <= now() and retry_at <= now() + make_interval(secs => @shift::float8)
returning id;

-- name: CallbackRenew :one
update callbacks set claimed_until = now() + interval '1 minute' where id = @id and claim = @claim returning *;

-- name: CallbackRelease :exec
update callbacks set claim = '', claimed_until = now() where id = @id and claim = @claim;

-- name: CallbackAdvance :exec
update callbacks
set delivered = greatest(delivered, @delivered), failures = 0, last_error = '', error_wording = '{}',
    delivered_at = case when @posted::boolean then @now::timestamptz else delivered_at end
where id = @id and claim = @claim;

-- name: CallbackTakePing :execrows
update callbacks set ping_at = @next where id = @id and ping_at <= @now;

-- name: CallbackFail :execrows
update callbacks
set failures = failures + 1, last_error = @last_error, error_wording = @error_wording, given_up = @given_up, retry_at = @retry_at
where id = @id and claim = @claim;
