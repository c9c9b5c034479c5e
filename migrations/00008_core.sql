-- +goose Up

-- A column that gets a foreign key here is null when it refers to nothing, where it used to be empty.
-- A member's name in what is past, such as the author of a run, is only a record, and has none.

-- Settings that carry a rule become columns, and money becomes exact.

alter table members add column budget_runs int, add column budget_cost_usd numeric;
update members set budget_runs = (daily_budget ->> 'runs')::int, budget_cost_usd = (daily_budget ->> 'cost_usd')::numeric;

alter table projects
    add column repo_url text, add column base_branch text, add column forge text,
    add column human_approvals int, add column agent_approvals int, add column checks text[], add column ci boolean,
    add column merge_method text, add column budget_runs int, add column budget_cost_usd numeric;
update projects set
    repo_url = repo ->> 'url', base_branch = repo ->> 'base_branch', forge = repo ->> 'forge',
    human_approvals = (policy ->> 'human_approvals')::int, agent_approvals = (policy ->> 'agent_approvals')::int,
    checks = array(select jsonb_array_elements_text(nullif(policy -> 'checks', 'null'))),
    ci = (policy ->> 'ci')::boolean, merge_method = policy ->> 'merge',
    budget_runs = (daily_budget ->> 'runs')::int, budget_cost_usd = (daily_budget ->> 'cost_usd')::numeric;
alter table projects
    alter column human_approvals set not null, alter column agent_approvals set not null, alter column checks set not null,
    alter column ci set not null, alter column merge_method set not null;

-- The day's spending of a member or a project, as it was when it reached the budget. The roster caches it.
create table budget_hits (
    member text unique references members,
    project text unique references projects,
    day text not null,
    runs int not null,
    cost_usd numeric not null,
    check ((member is null) <> (project is null))
);
insert into budget_hits (member, project, day, runs, cost_usd)
select member, project, hit ->> 'day', (hit ->> 'runs')::int, (hit ->> 'cost_usd')::numeric
from (select name as member, null as project, budget_hit as hit from members union all select null, key, budget_hit from projects) hits
where hit ->> 'day' is not null;
create trigger roster after insert or update or delete on budget_hits for each row execute function roster_changed();

alter table members drop column daily_budget, drop column budget_hit;
alter table projects drop column repo, drop column policy, drop column daily_budget, drop column budget_hit;

-- A run's cost is kept as its runner wrote it. A day's sum sheds the error that adding floats gave it.
set local extra_float_digits = 1;
alter table runs alter column cost_usd type numeric using cost_usd::text::numeric;
alter table spending alter column cost_usd type numeric using trim_scale(round(cost_usd::text::numeric, 10));

-- +goose StatementBegin
-- Fails a take that would pass a budget.
create function refuse_over_budget() returns void language plpgsql as $$
begin
    raise 'a budget is used up' using errcode = 'TB001';
end $$;
-- +goose StatementEnd

-- What a task's arrays and documents held.

create table dependencies (
    task text not null references tasks,
    depends_on text not null references tasks,
    position int not null,
    locked boolean not null, -- a template's, which only a person removes
    primary key (task, depends_on)
);
insert into dependencies (task, depends_on, position, locked)
select t.key, d.key, min(d.n), bool_or(d.key = any(t.locked_depends_on))
from tasks t, unnest(t.depends_on) with ordinality d(key, n) group by t.key, d.key;
create index dependencies_reverse on dependencies (depends_on, task);

-- Those who gave a task its work with no run, by a pull request.
create table pull_authors (
    task text not null references tasks,
    member text not null,
    primary key (task, member)
);
insert into pull_authors (task, member)
select key, unnest(holders) from tasks except select task, member from runs where kind = 'work';

-- A null column is inherited.
create table task_policies (
    task text primary key references tasks,
    human_approvals int,
    agent_approvals int,
    checks text[],
    ci boolean,
    merge_method text
);
insert into task_policies (task, human_approvals, agent_approvals, checks, ci, merge_method)
select key, (policy ->> 'human_approvals')::int, (policy ->> 'agent_approvals')::int,
    case when jsonb_typeof(policy -> 'checks') = 'array' then array(select jsonb_array_elements_text(policy -> 'checks')) end,
    (policy ->> 'ci')::boolean, policy ->> 'merge'
from tasks where jsonb_typeof(policy) = 'object';

-- One submission, or what an edit made of it. Verdicts and checks belong to it.
create table revisions (
    id text primary key,
    task text not null references tasks,
    head text not null, -- the commit that it began with, if any
    -- How far it has come. It says nothing once the task has left review or has a later revision.
    stage text not null check (stage in ('checks', 'agent_review', 'human_review', 'accepted'))
);
insert into revisions (id, task, head, stage)
select distinct on (id) id, task, head, 'checks'
from (
    select data #>> '{task,revision}' as id, task, coalesce(data #>> '{task,mr,head}', '') as head, 1 as source, seq
    from events where task <> '' and data #>> '{task,revision}' is not null
    union all select revision, key, coalesce(mr ->> 'head', ''), 2, 0 from tasks where revision <> ''
    union all select revision, task, head, 3, id from reviews
    union all select revision, task, head, 3, id from checks
    union all select revision, task, coalesce(git ->> 'head', ''), 4, 0 from runs where revision <> ''
) seen
order by id, source, seq;
update revisions set stage = case
        when t.waiting_for @> '[{"code": "merge"}]' then 'accepted'
        when t.waiting_for @> '[{"code": "human_review"}]' then 'human_review'
        when t.waiting_for @> '[{"code": "agent_review"}]' then 'agent_review'
        else 'checks' end
from tasks t where t.revision = revisions.id and t.status = 'in_review';
alter table reviews add foreign key (revision) references revisions;
alter table checks add foreign key (revision) references revisions;
create index on reviews (revision);
create index on checks (revision, name, id);

-- One row for each review or check run that may be taken now. A purpose is 'review' or 'check:<name>'.
create table wanted_runs (
    task text not null references tasks,
    purpose text not null,
    slot int not null,
    primary key (task, purpose, slot)
);
insert into wanted_runs (task, purpose, slot)
select t.key, purpose, slot
from tasks t, unnest(t.wants) purpose, generate_series(1, case when purpose <> 'review' then 1 else greatest(1,
    (select (w ->> 'subject')::int from jsonb_array_elements(t.waiting_for) w where w ->> 'code' = 'agent_review')
    - (select count(*)::int from runs r where r.task = t.key and r.kind = 'review' and r.ended_at is null)) end) slot
where t.status = 'in_review';
create index on wanted_runs (purpose);

-- How many runs for a purpose have ended with no verdict.
create table fruitless_runs (
    revision text not null references revisions,
    purpose text not null,
    runs int not null,
    primary key (revision, purpose)
);
insert into fruitless_runs (revision, purpose, runs)
select t.revision, f.key, f.value::int from tasks t, jsonb_each_text(t.progress -> 'fruitless') f where t.revision <> '';

create table merge_requests (
    task text primary key references tasks,
    task_id bigint not null unique, -- the order of lists
    project text not null references projects,
    state text not null check (state in ('open', 'merged', 'closed')),
    branch text not null,
    base_branch text not null,
    base text not null,
    head text not null,
    url text not null,
    source text not null, -- a branch that holds the head, from which the next run starts
    conflicts text[] not null, -- the files for which it was returned
    ci_green boolean not null,
    ci_text text not null, -- what is still awaited
    ci_silent boolean not null, -- it has been awaited for too long
    queued_at timestamptz, -- its place in the merge queue, which it keeps while checks repeat
    merging boolean not null, -- a write to the forge is in flight
    wait text not null, -- what it waits for once it is accepted
    stalled boolean not null, -- its repository does not answer

    -- The queue's own record.
    due boolean not null default true, -- it has changed since a server last took it up
    settled boolean not null default false, -- nothing is left to do in the forge
    turn_at timestamptz, -- since when the others wait for its checks
    refused boolean not null default false, -- the forge refused its merge, so the others need not wait
    journal jsonb not null default '{}', -- what the tracker has done in the forge, and is about to do
    journal_version int not null default 0
);
insert into merge_requests (task, task_id, project, state, branch, base_branch, base, head, url, source, conflicts, ci_green, ci_text,
    ci_silent, queued_at, merging, wait, stalled, due, settled, turn_at, refused, journal, journal_version)
select t.key, t.id, t.project, mr ->> 'state', mr ->> 'branch', mr ->> 'base_branch', mr ->> 'base', mr ->> 'head',
    coalesce(mr ->> 'url', ''), coalesce(progress ->> 'source', ''), array(select jsonb_array_elements_text(progress -> 'conflicts')),
    coalesce((progress #>> '{ci,green}')::boolean, false), coalesce(progress #>> '{ci,text}', ''),
    coalesce((progress #>> '{ci,silent}')::boolean, false), t.accepted_at, t.merging, coalesce(progress ->> 'merge_wait', ''),
    false, false, coalesce(s.settled, false), (s.state #>> '{revision,turn_at}')::timestamptz,
    coalesce((s.state #>> '{revision,stuck}')::boolean, false), coalesce(s.state #- '{revision,turn_at}' #- '{revision,stuck}', '{}'),
    coalesce(s.version, 0)
from tasks t left join merge_states s on s.task = t.key
where jsonb_typeof(t.mr) = 'object';
create index merge_requests_unsettled on merge_requests (project) where not settled;
create index merge_requests_due on merge_requests (task) where due;
drop table merge_states;

-- The tracker asks once for each cause in a project. Such an Ask has no task of its own, and lists those that share the cause.
alter table asks add column cause text, alter column task drop not null;
create table ask_tasks (
    ask text not null references asks,
    task text not null,
    stuck boolean not null, -- the task still has the cause, so it is not asked about again, even after an answer
    primary key (ask, task)
);
insert into ask_tasks (ask, task, stuck)
select distinct on (t.key) a.id, t.key, true
from tasks t join asks a on a.task = t.key and a.asker = '' and a.code = split_part(t.stuck, ' ', 1)
where t.stuck <> ''
order by t.key, a.created_at desc;
update asks set task = null, cause = code || ' ' || case code
        when 'no_capability' then (args ->> 'assignee') || ' ' || (args ->> 'needs')
        when 'dependency_cancelled' then args ->> 'dependency'
        when 'no_check' then args ->> 'check'
        when 'no_reviewer' then args ->> 'kind'
        else task || ' ' || coalesce(args ->> 'attempts', args ->> 'head', args ->> 'purpose') end
where id in (select ask from ask_tasks);
update asks set cause = code || ' ' || (args ->> 'member') where asker = '' and code = 'login';
alter table asks alter column run drop not null;
update asks set task = nullif(task, ''), run = nullif(run, '');
alter table asks add foreign key (task) references tasks, add foreign key (run) references runs;
-- A new task is stored after this row, since it says which Ask it waits for.
alter table ask_tasks add foreign key (task) references tasks deferrable initially deferred;
create index ask_tasks_task on ask_tasks (task);
create index asks_cause on asks (project) where state = 'open' and cause is not null;

alter table runs alter column task drop not null, alter column revision drop not null, alter column revision drop default;
update runs set task = nullif(task, ''), revision = nullif(revision, '') where task = '' or revision = '';
alter table runs add foreign key (task) references tasks, add foreign key (revision) references revisions;
alter table transcripts add foreign key (run) references runs;
-- With the lease in no index, a renewal rewrites only its row.
drop index runs_live;
create index runs_live on runs (member) where ended_at is null;

-- Everyone who has worked on a task, and so may not approve it. A name may stand more than once.
create view task_authors as select task, member from runs where kind = 'work' union all select task, member from pull_authors;

-- The task itself.

alter table tasks
    add column command_name text, add column command_args text[],
    add column condition_task text, add column condition_outcome text,
    add column has_parts boolean not null default false, -- it has dependencies, a policy or a merge request to be read with it
    add column held boolean not null default false; -- an ancestor's dependency or plan keeps it waiting
alter table tasks drop constraint tasks_check;
drop index tasks_parent;
drop index tasks_assignee;
drop index tasks_ancestors;
alter table tasks
    alter column parent drop not null, alter column assignee drop not null, alter column holder drop not null,
    alter column last_holder drop not null, alter column revision drop not null;

-- waiting_for now holds only the task's own waits, as they are shown. No rule reads it.
update tasks t set
    parent = nullif(parent, ''), assignee = nullif(assignee, ''), holder = nullif(holder, ''),
    last_holder = nullif(last_holder, ''), revision = nullif(revision, ''),
    command_name = command ->> 'name',
    command_args = case when command ->> 'name' is not null then array(select jsonb_array_elements_text(nullif(command -> 'args', 'null'))) end,
    condition_task = condition ->> 'task', condition_outcome = condition ->> 'outcome',
    has_parts = depends_on <> '{}' or coalesce(jsonb_typeof(policy) = 'object' or jsonb_typeof(mr) = 'object', false),
    held = status in ('backlog', 'todo', 'rejected') and exists (
        select from tasks above where above.key = any(t.ancestors) and (
            (above.gated and not above.plan_approved and above.status <> 'done')
            or exists (select from tasks d where d.key = any(above.depends_on) and d.status <> 'done'))),
    waiting_for = (
        select coalesce(jsonb_agg(w order by n), '[]') from jsonb_array_elements(t.waiting_for) with ordinality waits(w, n)
        where w ->> 'code' <> 'plan' and (w ->> 'code' <> 'dependency' or w ->> 'task' = any(t.depends_on)));

alter table tasks
    drop column depends_on, drop column locked_depends_on, drop column holders, drop column command, drop column policy,
    drop column condition, drop column mr, drop column progress, drop column accepted_at, drop column merging,
    drop column stuck, drop column wants,
    add foreign key (project) references projects,
    add foreign key (parent) references tasks,
    add foreign key (assignee) references members,
    add foreign key (holder) references members,
    add foreign key (revision) references revisions,
    add foreign key (condition_task) references tasks,
    add constraint tasks_holder check ((status = 'in_progress') = (holder is not null));
create index tasks_parent on tasks (parent) where parent is not null;
create index tasks_assignee on tasks (assignee) where assignee is not null;
create index tasks_ancestors on tasks using gin (ancestors) with (fastupdate = off) where parent is not null;

-- Each taken task leaves a dead entry at the head of its queue, which every take and list passes until a vacuum.
alter table tasks set (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 1000);

-- One epic, one blocker or one queue often has most of the rows. Judging by that, the planner
-- would scan the table to learn that some other key has none, and do so once for each task.
alter table tasks alter column parent set (n_distinct = -0.2), alter column queue set (n_distinct = -0.01);
alter table dependencies alter column depends_on set (n_distinct = -0.5);

-- +goose StatementBegin
do $$ begin
    if exists (select from tasks) then
        analyze tasks, dependencies, revisions, merge_requests, asks, ask_tasks, runs;
    end if;
end $$;
-- +goose StatementEnd
