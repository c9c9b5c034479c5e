-- +goose Up

-- A change is what its head would do to the commit onto, a tip of the base branch. Earlier
-- releases showed the head against its merge base, which is the same thing with that commit for onto.
alter table merge_requests
    add column onto text not null default '', -- empty until the repository has been read
    add column stuck text not null default ''; -- why it waits, if only a person can end that
update merge_requests set onto = base;

alter table revisions add column onto text not null default ''; -- as it began, if that is known
update revisions set onto = m.base from tasks t join merge_requests m on m.task = t.key where t.revision = revisions.id;
