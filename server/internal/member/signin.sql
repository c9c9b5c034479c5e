-- name: PasswordsOff :one
select exists (select from passwords_off);

-- name: PasswordsTurnOff :exec
insert into passwords_off default values;

-- name: PasswordsTurnOn :exec
delete from passwords_off;

-- name: AccountGet :one
select issuer, subject, label, linked_at from oidc_accounts where member = @member;

-- name: AccountHolder :one
select member from oidc_accounts where issuer = @issuer and subject = @subject;

-- name: AccountHolders :many
select member from oidc_accounts where issuer = @issuer;

-- name: AccountInsert :exec
insert into oidc_accounts (member, issuer, subject, label, linked_at) values ($1, $2, $3, $4, $5);

-- name: AccountDelete :execrows
delete from oidc_accounts where member = @member;

-- name: AttemptInsert :exec
insert into oidc_attempts (hash, link, owner_name, session, expires_at) values ($1, $2, $3, $4, $5);

-- name: AttemptTake :one
delete from oidc_attempts where hash = @hash and expires_at > @now returning link, owner_name, session;

-- name: AttemptsDeleteExpired :exec
delete from oidc_attempts where expires_at < @now::timestamptz;

-- name: SessionMember :one
select member from tokens where id = @id and session and expires_at > @now::timestamptz;
