-- +goose Up

-- These lie beside members, so that a change does not make every server reload its roster.

create table passwords (
    member text primary key references members,
    hash text not null
);

create table login_links (
    hash bytea primary key,
    member text references members, -- null: the link creates the first owner
    expires_at timestamptz not null
);

-- members.online follows this table, which servers write in batches.
create table presence (
    member text primary key references members,
    until timestamptz not null
);
