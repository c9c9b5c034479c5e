-- +goose Up

-- A wording is the key and the values of the English text beside it, by which each reader gets their own language.
-- It is empty for what a person or a model wrote, and for what earlier versions stored.
alter table runs add column wording jsonb not null default '{}';
alter table reviews add column wording jsonb not null default '{}';
alter table merge_requests add column wait_wording jsonb not null default '{}', add column ci_wording jsonb not null default '{}';
alter table schedules add column failure_wording jsonb not null default '{}';
alter table callbacks add column error_wording jsonb not null default '{}';
