-- +goose Up

-- The recordings that wait for the speech service. A row holds no words, and may outlive its message or its
-- attachment: whoever claims it then finds nothing to send, and lets the rest of the message go on.
create table transcriptions (
    seq bigint not null,
    recording text not null,
    attempts int not null default 0,
    claim text not null default '', -- the attempt that is under way
    due timestamptz not null, -- when it may be claimed; an attempt keeps moving this ahead
    primary key (seq, recording)
);
