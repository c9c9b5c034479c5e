-- +goose Up

-- The first release asked about each task apart, and took any words as an answer although the task stayed stuck.
-- No task joins an outdated Ask. After its start the server asks afresh about those that one lists, with events as usual.
alter table asks add column outdated boolean not null default false;
update asks set outdated = true
where id in (select ask from ask_tasks where stuck)
    and (state <> 'open' or (project, code) in (select project, code from asks where state = 'open' group by 1, 2 having count(*) > 1));

-- The widest choice of work that an agent has asked for, as a roster.Breadth. It tells whose pause holds a task up.
alter table members add column breadth int not null default 0;
