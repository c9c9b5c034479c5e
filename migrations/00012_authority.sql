-- +goose Up

-- Who set a pause, unless a person did. One that is stored already counts as a person's.
alter table board add column paused_by text not null default '';
alter table members add column paused_by text not null default '', add column budget_tasks int;
alter table projects add column paused_by text not null default '', add column budget_tasks int;
update members set budget_tasks = 200 where kind = 'agent';

-- The tasks that no person's request led to. A row has either a member or a project.
create table task_counts (
    day text not null,
    member text not null,
    project text not null,
    tasks int not null,
    primary key (day, member, project)
);

-- The project in which agents first woke each other for an origin. Its max_wakes follows them elsewhere.
alter table origins add column project text not null default '';

alter table tasks
    add column placed bigint not null default 0, -- the place in the log at which a model last added, moved or reopened it
    add column trimmed boolean not null default false, -- a child was cancelled during the review that it is in
    add column reshaped boolean not null default false; -- a model has changed its children, so they no longer finish it
alter table tasks add column work_left boolean not null default false; -- it was still to do after its done children
update tasks set work_left = true where status not in ('done', 'cancelled') and key in (
    select parent from tasks group by parent
    having bool_or(status = 'done' and outcome <> 'skipped') and bool_and(draft or status in ('done', 'cancelled')));
create index tasks_open_commands on tasks (id) where command_name is not null and status not in ('done', 'cancelled');

-- A task has up to two overrides: what people set, and the floor that models asked for.
-- A person's value has the place in the log at which it was given, and 0 once it waives nothing.
alter table task_policies
    add column kind text not null default 'set' check (kind in ('set', 'floor')),
    add column human_approvals_since bigint not null default 1,
    add column agent_approvals_since bigint not null default 1,
    add column checks_since bigint not null default 1,
    add column ci_since bigint not null default 1,
    add column merge_since bigint not null default 1,
    drop constraint task_policies_pkey,
    add primary key (task, kind);

-- The log tells who gave the stored overrides. One that no person had a hand in is a floor.
update task_policies p set kind = 'floor' where (
    select bool_and(m.kind is not distinct from 'agent') from (
        select actor, data #> '{task,policy}' as policy, lag(data #> '{task,policy}') over (order by seq) as earlier
        from events e where e.task = p.task and e.task <> '' and type in ('task_created', 'task_updated')
    ) changes left join members m on m.name = changes.actor
    where policy is distinct from earlier);
