-- The issues of a repository that are tasks: those with these numbers, in any project, and those of the project's open tasks.
-- name: IssueList :many
select i.number, i.task, t.project, t.status from issue_tasks i join tasks t on t.key = i.task
where i.repository = @repository and (i.number = any(@numbers::bigint[]) or (t.project = @project and t.status not in ('done', 'cancelled')));

-- Whether a project has issues whose comments are followed, or that may yet have to be closed.
-- name: IssueAnyFollowed :one
select exists (
    select from issue_tasks i join tasks t on t.key = i.task
    where t.project = @project and t.status <> 'cancelled' and not (t.status = 'done' and i.closed)
);

-- name: IssueGet :one
select * from issue_tasks where repository = @repository and number = @number;

-- name: IssueInsert :exec
insert into issue_tasks (repository, number, task, url) values (@repository, @number, @task, @url);

-- name: IssueSetComments :exec
update issue_tasks set comments = @comments where task = @task;

-- name: IssueSetClosed :exec
update issue_tasks set closed = true where task = @task;

-- The issues whose tasks are done and on the base branch: by a merge of their own or of a subtask, or
-- by that of the feature whose branch they went into. No base branch begins as a task's branch does.
-- name: IssueListLanded :many
select i.number, i.task, landing.url, landing.merge_commit
from issue_tasks i join tasks t on t.key = i.task, lateral (
    select last.url, last.merge_commit
    from tasks work join merge_requests m on m.task = work.key and m.state = 'merged'
    join merge_requests last on last.state = 'merged' and not starts_with(last.base_branch, @prefix::text)
        and last.task in (m.task, substr(m.base_branch, length(@prefix::text) + 1))
        and (last.task = m.task or last.branch = m.base_branch)
    where work.key = i.task or (work.ancestors && array[i.task] and work.parent is not null)
    order by m.task = i.task desc, m.task_id desc limit 1
) landing
where i.repository = @repository and not i.closed and t.project = @project and t.status = 'done'
order by i.number;

-- name: NoticeList :many
select subject from issue_notices where project = @project;

-- name: NoticeAdd :execrows
insert into issue_notices (project, subject) values (@project, @subject) on conflict do nothing;

-- name: NoticeDelete :exec
delete from issue_notices where project = @project and subject = @subject;
