-- +goose Up

-- A question may go to an agent before it goes to people.
alter table asks
    add column addressee text not null default '', -- emptied when it passes to people
    add column for_person boolean not null default false,
    add column event bigint, -- the seq of its ask_created, which the addressee is handed
    add column reply_by timestamptz,
    add column reply_run text references runs on delete set null;
create index asks_addressed on asks (reply_by) where state = 'open' and addressee <> '';
