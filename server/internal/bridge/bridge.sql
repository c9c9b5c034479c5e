-- name: BridgeList :many
select * from bridges where member > @after order by member limit @size::int;

-- name: BridgeLock :one
select * from bridges where member = @member for no key update;

-- name: BridgeListLapsed :many
select member, warnings from bridges where lease_until < @before order by member;

-- name: BridgeInsert :exec
insert into bridges (member, service, account, setup_code, instance, lease_until)
values (@member, @service, '', @setup_code, '', now())
on conflict do nothing;

-- name: BridgeUpdate :exec
update bridges
set service = @service, account = @account, room = @room, setup_code = @setup_code, language = @language, types = @types,
    quiet = @quiet, report = @report, report_from = @report_from,
    warnings = @warnings, state = @state, instance = @instance, lease_until = @lease_until
where member = @member;

-- name: MessageInsert :exec
insert into bridge_messages (member, id, seq, project, task, subject, private_to)
select @member, m.id, coalesce(m.seq, 0), coalesce(m.project, ''), coalesce(m.task, ''), coalesce(m.subject, ''),
    coalesce(m.private_to, '')
from (
    select distinct on (value ->> 'id', value ->> 'seq') n, value ->> 'id' as id, (value ->> 'seq')::bigint as seq,
        value ->> 'project' as project, value ->> 'task' as task, value ->> 'subject' as subject, value ->> 'private_to' as private_to
    from jsonb_array_elements(@messages::jsonb) with ordinality e(value, n)
) m
order by m.n
on conflict (member, id, seq) do update set project = excluded.project, task = excluded.task, subject = excluded.subject;

-- name: MessageFind :many
select id, seq, project, task, subject, private_to from bridge_messages
where member = @member and (id = @id or (seq = @seq and seq <> 0) or (subject = @subject and subject <> '')
    or (task = @task and task <> '' and subject <> ''))
order by position limit 500;

-- name: MessageDeleteAll :exec
delete from bridge_messages where member = @member;

-- name: MessageDeleteOld :exec
delete from bridge_messages where at < now() - interval '1 year';

-- name: LinkCodePut :exec
insert into link_codes (member, hash, expires_at) values (@member, @hash, @expires_at)
on conflict (member) do update set hash = excluded.hash, expires_at = excluded.expires_at;

-- name: LinkCodeUse :one
delete from link_codes where hash = @hash and expires_at > @now returning member;
