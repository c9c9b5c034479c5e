-- A revision keeps the commits that it began with.
-- name: RevisionPut :exec
insert into revisions (id, task, head, onto, stage)
select unnest(@ids::text[]), unnest(@tasks::text[]), unnest(@heads::text[]), unnest(@ontos::text[]), unnest(@stages::text[])
on conflict (id) do update set stage = excluded.stage;

-- name: RevisionSetMechanical :exec
update revisions set mechanical = true where id = $1;

-- name: RevisionBeginning :one
select head, onto from revisions where task = $1 and id = $2;

-- name: RevisionListAccepted :many
select task from revisions where id = any(@ids::text[]) and stage = 'accepted';

-- All that judging needs to know of each revision, beside its task.
-- name: RevisionListStanding :many
select r.task, r.stage, r.mechanical,
    array(select member from task_authors a where a.task = r.task)::text[] as authors,
    array(select distinct member from reviews v where v.revision = r.id and v.verdict = 'approve' and v.human)::text[] as humans,
    array(select distinct member from reviews v where v.revision = r.id and v.verdict = 'approve' and not v.human)::text[] as agents,
    (select json_object_agg(name, head) from (
        select distinct on (name) name, head, state, retried from checks c where c.revision = r.id order by name, id desc
    ) latest where state = 'pass' and not retried)::json as passed,
    array(select case when kind = 'check' then 'check:' || check_name else kind end from runs
        where runs.task = r.task and ended_at is null and kind in ('review', 'check'))::text[] as live,
    array(select purpose from wanted_runs w where w.task = r.task)::text[] as wanted,
    (select json_object_agg(purpose, runs) from fruitless_runs f where f.revision = r.id)::json as fruitless,
    ((select true from task_files s where s.task = r.task and s.role = 'submitted' limit 1) is not null)::boolean as has_files
from revisions r where r.id = any((select @ids::text[])::text[]);

-- name: WantedClear :exec
delete from wanted_runs where task = any(@tasks::text[]);

-- name: WantedAdd :exec
insert into wanted_runs (task, purpose, slot)
select task, purpose, row_number() over (partition by task, purpose)
from (select unnest(@tasks::text[]) as task, unnest(@purposes::text[]) as purpose) n;

-- name: WantedAny :one
select exists (select from wanted_runs where purpose = any((select @purposes::text[])::text[]));

-- Takes the most urgent wanted run. A question holds up every run on its task, and a permission request only the one that made it.
-- name: WantedClaim :one
delete from wanted_runs where (task, purpose, slot) = (
    select w.task, w.purpose, w.slot from wanted_runs w,
        lateral (select project, priority, id, revision from tasks where key = w.task offset 0) t
    where w.purpose = any((select @purposes::text[])::text[]) and t.project = any((select @projects::text[])::text[])
        and (select @task::text) in ('', w.task)
        and not exists (select from asks a where a.task = w.task and a.state = 'open' and a.blocks and a.kind = 'question')
        and (w.purpose <> 'review' or (
            not exists (select from task_authors a where a.task = w.task and a.member = @member)
            and not exists (select from reviews v where v.revision = t.revision and v.member = @member)
            and not exists (select from runs r where r.task = w.task and r.kind = 'review' and r.member = @member and r.ended_at is null)))
    order by t.priority, t.id
    limit 1 for update of w skip locked)
returning task, purpose;

-- name: FruitlessAdd :one
insert into fruitless_runs (revision, purpose, runs) values ($1, $2, 1)
on conflict (revision, purpose) do update set runs = fruitless_runs.runs + 1
returning runs;

-- name: FruitlessClear :exec
delete from fruitless_runs where revision = any(@revisions::text[]);

-- name: ReviewInsert :exec
insert into reviews (task, member, human, verdict, revision, head, comment, lines, source, at, wording)
values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11);

-- name: ReviewerPast :one
select array(select member from task_authors a where a.task = @task::text)::text[] as authors,
    exists (select from reviews v where v.member = @member and v.revision = @revision and v.verdict = 'approve') as approved;

-- name: AuthorsList :many
select distinct task::text, member::text from task_authors where task = any(@tasks::text[]);

-- name: CheckInsert :exec
insert into checks (task, name, state, revision, head, output, evidence, member)
values ($1, $2, $3, $4, $5, $6, $7, $8);

-- name: CheckRetry :exec
update checks set retried = true where revision = @revision and name = any(@names::text[]);

-- name: JobInsert :exec
insert into checks (task, name, state, revision, head, output, evidence, member, job, url)
values (@task, @name, 'fail', @revision, @head, @output, '[]', '', @job, @url);

-- name: JobsRetry :exec
update checks set retried = true where revision = $1 and job <> '';

-- name: RevisionSetFailed :exec
update revisions set failed_as = @failed_as where id = @id;

-- name: RevisionFailure :one
select r.failed_as, c.name, c.head, c.job,
    array(select job from checks j where j.revision = r.id and j.job <> '' and not j.retried)::text[] as jobs
from revisions r join checks c on c.revision = r.id
where r.id = $1 and r.failed_as <> '' and c.state = 'fail' order by c.id desc limit 1;

-- name: RevisionRejected :one
select exists (select from reviews where revision = $1 and verdict = 'reject');

-- name: RoundInsert :exec
insert into rounds (task, revision, member, note, at) values ($1, $2, $3, $4, $5);

-- name: VerificationSet :exec
insert into verifications (task, revision, criteria, answers) values ($1, $2, $3, $4)
on conflict (task) do update set revision = excluded.revision, criteria = excluded.criteria, answers = excluded.answers;

-- name: VerificationDelete :exec
delete from verifications where task = $1;

-- name: VerificationList :many
select revision, criteria, answers from verifications where task = $1;
