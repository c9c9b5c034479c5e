-- +goose Up

-- What a member's runner last said of itself.
alter table members
    add column profiles text[], -- null: none
    add column runner_problems jsonb,
    add column takes_stale boolean not null default false, -- its runner may have changed its role since its last take
    add column no_token boolean not null default false; -- an agent whose last token was revoked
update members set no_token = true where kind = 'agent' and not exists (select from tokens where member = members.name);

alter table tasks add column profile text;
alter table queues add column profile text not null default '';

alter table runs add column agent jsonb; -- its program, model and versions
