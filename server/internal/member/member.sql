-- name: MembersOnline :many
select name from members where online;

-- name: MemberOnline :one
select online from members where name = @name;

-- name: TokenInsert :exec
insert into tokens (id, hash, member, label, delegate) values ($1, $2, $3, $4, $5);

-- name: TokenList :many
select id, member, label, delegate, created_at from tokens
where member = @member and not session and (created_at, id) > (@after_time::timestamptz, @after_id::text)
order by created_at, id
limit @max_rows;

-- name: TokenDelete :one
delete from tokens where id = @id returning id, member, label, delegate, created_at;

-- name: TokenDeleteLabelled :exec
delete from tokens where member = @member and label = @label;

-- name: SessionInsert :exec
insert into tokens (id, hash, member, label, session, expires_at)
values (@id, @hash, @member, 'browser', true, @expires_at::timestamptz);

-- name: SessionDelete :one
delete from tokens where hash = @hash and session returning member;

-- name: SessionsDeleteOthers :execrows
delete from tokens where member = @member and session and id <> @kept;

-- name: SessionsDeleteExpired :exec
delete from tokens where expires_at < @now::timestamptz;

-- name: PasswordGet :one
select hash from passwords where member = @member;

-- name: PasswordSet :exec
insert into passwords (member, hash) values (@member, @hash)
on conflict (member) do update set hash = excluded.hash;

-- name: LinkInsert :exec
insert into login_links (hash, member, expires_at, from_host)
values (@hash, nullif(@member::text, ''), @expires_at, @from_host);

-- name: LinkGet :one
select coalesce(member, '')::text as member, from_host from login_links where hash = @hash and expires_at > @now;

-- name: LinksDelete :exec
delete from login_links where coalesce(member, '') = @member::text;

-- name: LinksDeleteExpired :exec
delete from login_links where expires_at < @now::timestamptz;

-- name: PresenceExtend :exec
-- The seconds count from the database's clock, so they include the board's shift from it.
-- The order keeps two servers from locking the same rows crosswise.
insert into presence (member, until)
select members.name, now() + seen.seconds * interval '1 second'
from (select unnest(@names::text[]) as name, unnest(@seconds::float8[]) as seconds) seen
join members on members.name = seen.name
order by members.name
on conflict (member) do update set until = excluded.until;

-- name: PresenceChanges :many
select name, (not online)::bool as arrived
from members join presence on member = name
where online <> (until > now() + make_interval(secs => @shift::float8) and not disabled)
order by name;
