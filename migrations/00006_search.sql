-- +goose Up

-- The index follows the log, so that no write waits for it.
create table search_position (
    seq bigint not null,
    last_id bigint not null
);
insert into search_position values (0, 0);

create table search_entries (
    kind text not null check (kind in ('task', 'message', 'file')),
    ref text not null, -- a task's key, a message's seq, or project/path
    id bigint not null, -- higher is written later
    project text not null,
    task text not null,
    title text not null,
    body text not null,
    digest text not null, -- tells whether a task's texts have changed
    keys tsvector not null,
    primary key (kind, ref)
);
create index search_keys on search_entries using gin (keys) with (fastupdate = off);

-- +goose StatementBegin
-- Null for a stop word.
create function search_stem(word text) returns text language sql immutable parallel safe as $$
    select (ts_lexize(case when octet_length(word) = length(word) then 'english_stem'::regdictionary else 'russian_stem' end, word))[1]
$$;
-- +goose StatementEnd
