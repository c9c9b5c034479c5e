-- name: TemplateList :many
select name, source from templates;

-- name: TemplatePut :exec
insert into templates (name, source) values ($1, $2) on conflict (name) do update set source = excluded.source;

-- name: TemplateRename :exec
update templates set name = @new_name where name = @old_name;

-- name: TemplateDelete :exec
delete from templates where name = $1;

-- name: ScheduleGet :one
select * from schedules where template = $1;

-- name: SchedulePut :exec
-- A turn that is due survives an edit that leaves the timing alone.
insert into schedules (template, author, timing, next_run) values ($1, $2, $3, $4)
on conflict (template) do update set author = excluded.author, timing = excluded.timing, failure = '', failure_wording = '{}',
    next_run = case when schedules.timing = excluded.timing then schedules.next_run else excluded.next_run end;

-- name: ScheduleDelete :exec
delete from schedules where template = $1;

-- name: SchedulesDue :many
select template from schedules where next_run <= $1 order by next_run;

-- name: ScheduleAdvance :exec
update schedules set next_run = $2, last_run = $3, last_task = $4, failure = $5, failure_wording = $6 where template = $1;
