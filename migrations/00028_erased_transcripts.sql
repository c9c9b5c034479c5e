-- +goose Up

-- A run whose transcript was erased still remembers what it read, so nothing that it says afterwards is stored.
alter table runs add column transcript_erased boolean not null default false;
