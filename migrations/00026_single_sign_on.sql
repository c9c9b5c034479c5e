-- +goose Up

create table oidc_accounts (
    member text primary key references members,
    issuer text not null,
    subject text not null,
    label text not null,
    linked_at timestamptz not null,
    unique (issuer, subject)
);

-- A browser that has gone to the provider and is expected back, at any server.
create table oidc_attempts (
    hash bytea primary key, -- of the state and the browser's cookie together
    link bytea, -- the hash of the sign-in link that it began with
    owner_name text not null, -- for a link that creates the first owner
    session text not null, -- the id of the session whose person is linking an account
    expires_at timestamptz not null
);

-- Passwords are off while this has its one row.
create table passwords_off (
    only_row boolean primary key default true check (only_row)
);

alter table login_links add column from_host boolean not null default false;
