-- +goose Up

create table bridges (
    member text primary key references members,
    service text not null,
    account text not null,
    room jsonb,
    setup_code text not null, -- of use only while there is no room
    language text not null default 'en',
    types jsonb, -- null: the default
    quiet jsonb,
    warnings jsonb not null default '[]',
    state jsonb not null default '{}', -- the bridge's own
    instance text not null, -- the last holder of the lease, and the only one that may write
    lease_until timestamptz not null
);

-- One message of a chat service may show several events, and one event may take several messages.
create table bridge_messages (
    position bigint not null generated always as identity,
    member text not null references bridges,
    id text not null,
    seq bigint not null,
    project text not null,
    task text not null,
    subject text not null,
    at timestamptz not null default now(),
    primary key (member, id, seq)
);
create index on bridge_messages (member, seq) where seq <> 0;
create index on bridge_messages (member, subject) where subject <> '';

create table link_codes (
    member text primary key references members,
    hash bytea not null unique,
    expires_at timestamptz not null
);

create table callbacks (
    id text primary key,
    member text not null references members,
    url text not null,
    secret text not null, -- signing needs it in the clear
    types text[] not null,
    delivered bigint not null,
    delivered_at timestamptz,
    failures int not null default 0,
    last_error text not null default '',
    given_up boolean not null default false,
    retry_at timestamptz not null default now(),
    ping_at timestamptz not null default now(),
    claim text not null default '', -- names the one job that may post
    claimed_until timestamptz not null default now(),
    created_at timestamptz not null default now()
);

create table read_marks (
    member text primary key references members,
    chat bigint not null,
    mentions bigint not null
);

create index events_mentions on events using gin ((data -> 'mentions')) with (fastupdate = off)
    where type = 'message' and data -> 'mentions' is not null;
create index events_outcomes on events (at)
    where type = 'task_updated' and data ->> 'from' is not null and data -> 'task' ->> 'status' in ('done', 'rejected');
