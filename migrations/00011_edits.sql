-- +goose Up

-- A message's words stand in its own event alone. An edit rewrites them there, and its event only points to them.
update events m set data = m.data || jsonb_build_object('text', latest.text, 'edited_at', latest.at)
from (
    select distinct on (1) (data ->> 'edits')::bigint as seq, data -> 'text' as text, at
    from events where type = 'message_edited' order by 1, events.seq desc
) latest
where m.seq = latest.seq;
update events set data = data - 'text' where type = 'message_edited';

-- Edits that a live run has yet to hear of.
create table corrections (
    run text not null references runs,
    message bigint not null,
    edit bigint not null, -- the message's latest
    urgent boolean not null, -- it interrupts the turn, as a steer does
    primary key (run, message)
);
